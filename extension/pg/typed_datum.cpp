#include "pg/typed_datum.h"

#include <algorithm>
#include <charconv>

#include "data/value_format.h"
#include "pg/datum.h"
#include "pg/numeric.h"

namespace dtree::pg {
namespace {

// Returns the integer that PostgreSQL stores for an integer, money, date, time or timestamp value.
Key get_stored_integer(TypedDatum value) {
  if (value.type == ColumnType::kSmallInt) return DatumGetInt16(value.datum);
  return has_32_bit_keys(value.type) ? DatumGetInt32(value.datum) : DatumGetInt64(value.datum);
}

template <typename Float>
DecodedNumber decode_float(Float value) {
  if (std::isfinite(value)) return {to_shortest_decimal(value), true, std::nullopt};
  return {{}, true, value};
}

DecodedNumber decode_number(TypedDatum value) {
  switch (value.type) {
    case ColumnType::kReal: return decode_float(DatumGetFloat4(value.datum));
    case ColumnType::kDouble: return decode_float(DatumGetFloat8(value.datum));
    case ColumnType::kNumeric: return decode_numeric(value.datum);
    // Money is read as hundredths, regardless of lc_monetary.
    case ColumnType::kMoney: return {{get_stored_integer(value), -2}, true, std::nullopt};
    default: return {{get_stored_integer(value), 0}, true, std::nullopt};
  }
}

Key compute_interval_key(Datum datum) {
  const Interval& interval = *DatumGetIntervalP(datum);
  if (is_infinite_interval(interval)) return interval.time < 0 ? kMinKey : kMaxKey;
  return encode_interval_key(
      (Int128{interval.month} * DAYS_PER_MONTH + interval.day) * kMicrosPerDay + interval.time);
}

std::string_view trim_trailing_spaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

FeatureValue convert_ordered_value(TypedDatum value, ColumnType as_type) {
  const ColumnType type = value.type;
  if (type == ColumnType::kReal) return convert_number(as_type, DatumGetFloat4(value.datum));
  if (type == ColumnType::kDouble) return convert_number(as_type, DatumGetFloat8(value.datum));
  if (type == ColumnType::kInterval) return {compute_interval_key(value.datum)};
  if (type != ColumnType::kNumeric &&
      (type == as_type || (is_integer(type) && is_integer(as_type)))) {
    return {get_stored_integer(value)};
  }
  if (as_type == ColumnType::kDate) return {convert_timestamp_to_date(get_stored_integer(value))};
  if (as_type == ColumnType::kTimestamp)
    return {convert_date_to_timestamp(get_stored_integer(value))};
  const DecodedNumber number = decode_number(value);
  return number.non_finite_value ? convert_number(as_type, *number.non_finite_value)
                                 : convert_number(as_type, number.decimal);
}

double read_double(ColumnType type, NullableDatum field) {
  if (field.isnull) return NAN;
  if (type == ColumnType::kDouble) return DatumGetFloat8(field.value);
  if (type == ColumnType::kReal) return DatumGetFloat4(field.value);
  if (is_integer(type)) return static_cast<double>(get_stored_integer({type, field.value}));
  const DecodedNumber number = decode_number({type, field.value});
  return number.non_finite_value ? *number.non_finite_value : to_double(number.decimal);
}

std::optional<std::string_view> ValueFormatter::format(TypedDatum value, ColumnType as_type) {
  if (is_textual(as_type)) return format_textual_value(value, as_type);
  if (as_type == ColumnType::kBoolean) return DatumGetBool(value.datum) ? "true" : "false";
  if (is_integer(as_type) || as_type == ColumnType::kNumeric) return format_exact_number(value);
  const FeatureValue feature_value = read_ordered_value(value, as_type);
  if (feature_value.is_missing) return std::nullopt;
  // After a conversion, the key may be outside the range of `as_type`.
  return text_buffer_ = is_valid_key(as_type, feature_value.key)
                            ? format_value(as_type, feature_value.key)
                            : "out of range";
}

std::optional<std::string_view> ValueFormatter::format_exact_number(TypedDatum value) {
  if (is_integer(value.type)) {
    return {{integer_buffer_.data(), std::to_chars(integer_buffer_.begin(), integer_buffer_.end(),
                                                   get_stored_integer(value))
                                         .ptr}};
  }
  const DecodedNumber number = decode_number(value);
  if (number.non_finite_value && std::isnan(*number.non_finite_value)) return std::nullopt;
  if (!number.is_exact)
    return call_postgres([&] { return numeric_normalize(DatumGetNumeric(value.datum)); });
  return text_buffer_ = number.non_finite_value ? format_float(*number.non_finite_value)
                                                : format_decimal(number.decimal);
}

std::string_view ValueFormatter::format_textual_value(TypedDatum value, ColumnType as_type) {
  if (value.type == ColumnType::kUuid) {
    return format_uuid(fmt::format("{:02x}", fmt::join(DatumGetUUIDP(value.datum)->data, "")));
  }
  std::string_view text;
  if (value.type == ColumnType::kEnum) {
    auto cache_entry = enum_label_cache_.find(DatumGetObjectId(value.datum));
    if (cache_entry == enum_label_cache_.end()) {
      const Datum label = call_postgres([&] { return DirectFunctionCall1(enum_out, value.datum); });
      cache_entry =
          enum_label_cache_.emplace(DatumGetObjectId(value.datum), to_utf8(DatumGetCString(label)))
              .first;
    }
    text = cache_entry->second;
  } else {
    text = get_utf8_text(value.datum);
  }
  if (value.type == ColumnType::kChar || as_type == ColumnType::kChar)
    text = trim_trailing_spaces(text);
  if (as_type != ColumnType::kUuid) return text;

  // Normalize the alternative forms that uuid_in accepts: upper case, braces, and omitted or
  // additional hyphens.
  std::string hex_digits;
  for (const char c : text) {
    if (c != '-' && c != '{' && c != '}') hex_digits += static_cast<char>(pg_ascii_tolower(c));
  }
  return hex_digits.size() == 2 * size_t{UUID_LEN} ? format_uuid(hex_digits) : text;
}

std::string_view ValueFormatter::format_uuid(std::string_view hex_digits) {
  text_buffer_ = hex_digits;
  for (const size_t hyphen_index : {8, 13, 18, 23}) text_buffer_.insert(hyphen_index, 1, '-');
  return text_buffer_;
}

}  // namespace dtree::pg
