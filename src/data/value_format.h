// Formats values as canonical text, which is independent of session settings such as DateStyle and
// is valid input for the value's type.
#pragma once

#include <string>
#include <string_view>

#include "data/key.h"

namespace dtree {

// Returns the shortest text that parses back to `value`. Both overloads use the notation of
// PostgreSQL's double precision output, except that negative zero is "0".
std::string format_float(double value);
std::string format_float(float value);

// `type` must be ordered, and the key must be valid for it.
std::string format_value(ColumnType type, Key key);
std::string format_threshold(ColumnType type, Threshold threshold);

// Defines the canonical order of labels and categories: by value for numbers, otherwise bytewise.
bool is_canonically_less(ColumnType type, std::string_view a, std::string_view b);

}  // namespace dtree
