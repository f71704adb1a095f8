// Parses user-supplied text, such as a JSON string or a label, as a value of a column's type.
//
// The scoring functions are IMMUTABLE, so only formats that mean the same under every DateStyle,
// TimeZone and lc_monetary setting are accepted.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/model.h"
#include "pg/typed_datum.h"

namespace dtree::pg {

// Returns nullopt if `text` is not in an accepted format for `type`. The type's input function can
// still throw, as for February 30. All number types yield numeric, and all textual types yield
// text.
std::optional<TypedDatum> parse_literal(ColumnType type, std::string_view text);

// Acts like parse_literal, but throws an error that names `column` instead of returning nullopt.
TypedDatum read_literal(const Column& column, std::string_view text);

// Returns a phrase such as "a date such as 2024-05-31", for hints.
std::string_view get_example_literal(ColumnType type);

// Returns true if `text` is a time of day with a numeric UTC offset, "Z" or "UTC", as timetz needs.
bool is_time_with_offset(std::string_view text);

// Throws if converting between text and `type`, which dtree does not parse itself, can depend on a
// session setting. `argument_name` is used in the error.
void check_text_is_immutable(Oid type, std::string_view argument_name);

// Returns the canonical text of `label` in the type of `target`, such as "true" for "t" and "1" for
// "1.0". Returns `label` unchanged if it is not in an accepted format.
std::string canonicalize_label(const Column& target, std::string_view label);

}  // namespace dtree::pg
