// Writes a tree as indented lines of text.
#pragma once

#include <cstdint>

#include "common/text_writer.h"
#include "explain/rule_formatter.h"

namespace dtree {

void write_text(const RuleFormatter& formatter, const Tree& tree, int64_t max_depth,
                TextWriter& out);

}  // namespace dtree
