// Draws a tree in Graphviz's DOT language or as SVG.
#pragma once

#include <cstdint>

#include "common/text_writer.h"
#include "explain/rule_formatter.h"

namespace dtree {

void write_dot(const RuleFormatter& formatter, const Tree& tree, int64_t max_depth,
               TextWriter& out);
void write_svg(const RuleFormatter& formatter, const Tree& tree, int64_t max_depth,
               TextWriter& out);

}  // namespace dtree
