// Formats conditions as SQL that needs no extension and does not depend on session settings.
#pragma once

#include <span>
#include <string>

#include "explain/rule_formatter.h"

namespace dtree {

// Returns an expression that is true for exactly the values that satisfy `condition`. If
// `handles_nan` is false, it is shorter but may give the wrong result for NaN.
std::string format_sql_condition(const RuleFormatter& formatter, const Condition& condition,
                                 bool handles_nan = true);
// Returns the conjunction of `conditions`, or `true` if there are none.
std::string format_sql_rule(const RuleFormatter& formatter, std::span<const Condition> conditions);

}  // namespace dtree
