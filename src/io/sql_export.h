// Exports a model as one SQL expression.
#pragma once

#include <cstdint>
#include <optional>

#include "common/text_writer.h"
#include "explain/rule_formatter.h"

namespace dtree {

// Writes an expression for the prediction, or for the probability of `label` if it is given.
void write_sql(const RuleFormatter& formatter, std::optional<uint32_t> label, TextWriter& out);

}  // namespace dtree
