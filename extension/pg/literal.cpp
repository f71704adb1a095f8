#include "pg/literal.h"

#include <algorithm>
#include <charconv>

#include "common/error.h"
#include "pg/datum.h"

namespace dtree::pg {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

bool is_number_literal(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double ignored = 0;
  return !text.empty() && std::from_chars(text.begin(), text.end(), ignored).ptr == text.end();
}

// Returns true for an ISO 8601 date or timestamp, and for "infinity". PostgreSQL would also accept
// "today", 01/02/03 and time zone abbreviations, whose meaning depends on the session.
bool is_iso_timestamp(std::string_view text, bool requires_utc_offset) {
  if (is_number_literal(text)) return text.find_first_of(kDigits) == std::string_view::npos;
  const size_t year_digit_count = text.find_first_not_of(kDigits);
  if (year_digit_count < 4 || year_digit_count >= text.size() || text[year_digit_count] != '-')
    return false;
  if (text.ends_with(" BC")) text.remove_suffix(3);
  const bool has_utc_suffix = text.ends_with(" UTC");
  if (has_utc_suffix) text.remove_suffix(4);
  const std::string_view time_part = text.substr(std::min(text.find_first_of(" Tt"), text.size()));
  return text.find_first_not_of("0123456789-:.+ TtZz") == std::string_view::npos &&
         (!requires_utc_offset || has_utc_suffix ||
          time_part.find_first_of("+-Zz") != std::string_view::npos);
}

// Returns true for a time of day, which may follow an ISO date. A time zone name or a date in
// another field order would make the result or its validity depend on the session.
bool is_iso_time(std::string_view text, bool requires_utc_offset) {
  if (is_iso_timestamp(text, requires_utc_offset)) return !is_number_literal(text);
  if (text.ends_with(" UTC")) {
    text.remove_suffix(4);
    requires_utc_offset = false;
  }
  const size_t offset_start = text.find_first_of("+-Zz");
  return text.find_first_of(kDigits) == 0 &&
         text.find_first_not_of("0123456789:.+- AaPpMmZz") == std::string_view::npos &&
         (offset_start == std::string_view::npos ? !requires_utc_offset
                                                 : text.find(':') < offset_start);
}

// Returns true if the input function of `type` reads no session setting.
// NOLINTNEXTLINE(misc-no-recursion): types nest, and the stack depth is checked
bool has_immutable_input(Oid type) {
  check_stack_depth();
  type = getBaseType(type);
  if (type_is_enum(type)) return true;
  // The input functions of arrays, ranges and records are marked STABLE because that of an element
  // type might be, so the element types decide.
  for (const Oid element_type :
       {get_element_type(type), get_range_subtype(type), get_multirange_range(type)}) {
    if (element_type != InvalidOid) return has_immutable_input(element_type);
  }
  if (get_typtype(type) == TYPTYPE_COMPOSITE) {
    TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, -1);
    for (int i = 0; i < descriptor->natts; ++i) {
      const FormData_pg_attribute& attribute = *TupleDescAttr(descriptor, i);
      if (!attribute.attisdropped && !has_immutable_input(attribute.atttypid)) return false;
    }
    return true;
  }
  Oid input_function = InvalidOid;
  Oid typioparam = InvalidOid;
  getTypeInputInfo(type, &input_function, &typioparam);
  return func_volatile(input_function) == PROVOLATILE_IMMUTABLE;
}

TypedDatum call_input_function(ColumnType type, PGFunction input_function, std::string_view text) {
  const char* c_string = make_c_string(text);
  return {type, call_postgres([&] {
            return DirectFunctionCall3(input_function, CStringGetDatum(c_string),
                                       ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
          })};
}

}  // namespace

std::string_view get_example_literal(ColumnType type) {
  switch (type) {
    case ColumnType::kBoolean: return "true or false";
    case ColumnType::kDate: return "a date such as 2024-05-31";
    case ColumnType::kTimestamp: return "a timestamp such as 2024-05-31 14:30:00";
    case ColumnType::kTimestampTz:
      return "a timestamp with its offset, such as 2024-05-31 14:30+02";
    case ColumnType::kTime: return "a time such as 14:30:00";
    case ColumnType::kInterval: return "an interval such as 1 day 02:30:00";
    default: return "a number such as 1234.5";
  }
}

std::optional<TypedDatum> parse_literal(ColumnType type, std::string_view text) {
  if (is_textual(type)) return TypedDatum{ColumnType::kText, make_text_datum(text)};
  text = trim_whitespace(text);
  switch (type) {
    case ColumnType::kBoolean: {
      bool boolean_value = false;
      if (!parse_bool(make_c_string(text), &boolean_value)) return std::nullopt;
      return TypedDatum{type, BoolGetDatum(boolean_value)};
    }
    case ColumnType::kDate:
    case ColumnType::kTimestamp:
      if (!is_iso_timestamp(text, false)) return std::nullopt;
      return call_input_function(type, type == ColumnType::kDate ? date_in : timestamp_in, text);
    case ColumnType::kTimestampTz:
      if (!is_iso_timestamp(text, true)) return std::nullopt;
      return call_input_function(type, timestamptz_in, text);
    case ColumnType::kTime:
      if (!is_iso_time(text, false)) return std::nullopt;
      return call_input_function(type, time_in, text);
    case ColumnType::kInterval: {
      if (text.find_first_of(kDigits) == std::string_view::npos && !text.ends_with("infinity"))
        return std::nullopt;
      // Under sql_standard, a leading minus sign would apply to all fields of the interval.
      const ScopedAssignment interval_style(IntervalStyle, INTSTYLE_POSTGRES);
      return call_input_function(type, interval_in, text);
    }
    default:
      if (!is_number_literal(text)) return std::nullopt;
      return call_input_function(ColumnType::kNumeric, numeric_in, text);
  }
}

TypedDatum read_literal(const Column& column, std::string_view text) {
  const ScopedErrorContext error_context(fmt::format("column \"{}\"", column.name));
  if (const auto value = parse_literal(column.type, text)) return *value;
  throw Error(ErrorCode::kInvalidText, R"(invalid value for column "{}" of type {}: "{}")",
              column.name, column.type_name, truncate_text(text))
      .with_hint("Pass {}, or NULL.", get_example_literal(column.type));
}

bool is_time_with_offset(std::string_view text) { return is_iso_time(trim_whitespace(text), true); }

void check_text_is_immutable(Oid type, std::string_view argument_name) {
  if (call_postgres([&] { return getBaseType(type) == TIMETZOID || has_immutable_input(type); }))
    return;
  throw Error(ErrorCode::kTypeMismatch,
              "argument \"{}\" cannot have type {}, whose text depends on session settings",
              argument_name, to_utf8(call_postgres([&] { return format_type_be(type); })))
      .with_hint("Use type text, and cast outside the call.");
}

std::string canonicalize_label(const Column& target, std::string_view label) {
  const std::optional<TypedDatum> value = parse_literal(target.type, label);
  ValueFormatter value_formatter;
  return std::string(value ? value_formatter.format(*value, target.type).value_or(label) : label);
}

}  // namespace dtree::pg
