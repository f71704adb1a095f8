// Converts datums to the core's representations: keys (see data/key.h), doubles and canonical text.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "data/key.h"
#include "pg/error_bridge.h"

namespace dtree::pg {

// A non-NULL datum and its type.
struct TypedDatum {
  ColumnType type;
  Datum datum;
};

// This is the out-of-line general case of read_ordered_value.
FeatureValue convert_ordered_value(TypedDatum value, ColumnType as_type);

// Returns the key of `value` after conversion to `as_type`. Both types must be ordered and satisfy
// is_same_family. NaN is a missing value.
inline FeatureValue read_ordered_value(TypedDatum value, ColumnType as_type) {
  if (value.type == as_type) [[likely]] {
    if (as_type == ColumnType::kReal) {
      const float number = DatumGetFloat4(value.datum);
      return {encode_float_key(number), std::isnan(number)};
    }
    if (as_type == ColumnType::kDouble) {
      const double number = DatumGetFloat8(value.datum);
      return {encode_float_key(number), std::isnan(number)};
    }
    if (as_type == ColumnType::kInteger) return {DatumGetInt32(value.datum)};
  }
  return convert_ordered_value(value, as_type);
}

// Converts `field`, whose `type` is any number type, to a double. Returns NaN for NULL.
double read_double(ColumnType type, NullableDatum field);

// Produces the canonical text of values, which identifies categories and labels. It is UTF-8, is
// the same for equal values such as 1.0 and 1, and does not depend on session settings.
class ValueFormatter {
 public:
  // Returns the text of `value` after conversion to `as_type`, or nullopt for NaN. The two types
  // must satisfy is_same_family. The result is valid until the next call.
  std::optional<std::string_view> format(TypedDatum value, ColumnType as_type);

 private:
  std::optional<std::string_view> format_exact_number(TypedDatum value);
  std::string_view format_textual_value(TypedDatum value, ColumnType as_type);
  std::string_view format_uuid(std::string_view hex_digits);

  std::string text_buffer_;
  std::array<char, 24> integer_buffer_{};
  std::unordered_map<Oid, std::string> enum_label_cache_;
};

}  // namespace dtree::pg
