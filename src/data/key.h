// Order-preserving integer keys. Every value of an ordered type is encoded as a key, an int64 that
// sorts as the value does, so training and prediction compare integers whatever the column's type.
//
//   integers, money, date, time, timestamps   the integer that PostgreSQL stores
//   real, double precision                    the IEEE bits of the magnitude, with the value's sign
//   numeric                                   a decimal exponent and 16 digits, rounded up
//   interval                                  microseconds, at 30 days per month
//
// Keys are stored in models, so the encodings must not change. NaN has no key: it is a missing
// value. Positive and negative zero share the key 0.
//
// Numeric keys. A positive value is rounded up to d * 10^e, where d has exactly 16 digits and e is
// from -527 to 496. Its key is its rank among all such decimals, of which each e has 9 * 10^15:
//
//   key = (e + 527) * 9 * 10^15 + (d - 10^15) + 1
//
//   value                  d                    e     key
//   1                      1000000000000000   -15     4608000000000000001
//   1.5                    1500000000000000   -15     4608500000000000001
//   1.50000000000000001    1500000000000001   -15     4608500000000000002   (rounded up)
//   9.999999999999999      9999999999999999   -15     4617000000000000000
//   10                     1000000000000000   -14     4617000000000000001
//
// A negative value is also rounded toward positive infinity, and gets the negated key of the
// resulting magnitude. A threshold is always exactly representable, so rounding values up keeps
// `x <= threshold` true for exactly the values for which it is true in SQL. In the example,
// 1.50000000000000001 <= 1.5 is false for both the values and their keys.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <limits>

#include "data/column.h"
#include "data/decimal.h"

namespace dtree {

using Key = int64_t;

constexpr Key kMinKey = std::numeric_limits<Key>::min();
constexpr Key kMaxKey = std::numeric_limits<Key>::max();
constexpr int64_t kMicrosPerDay = 86'400'000'000;

// The value of one feature in one row, in the form that a split tests.
struct FeatureValue {
  // This is the key of any category that the feature does not list.
  static constexpr Key kOtherCategory = -1;

  Key key = 0;  // For a categorical feature, this is the code in Feature::categories.
  bool is_missing = false;
  // A fractional value for an integer feature is rounded up to `key`. This is true if the value was
  // at most `key` - 0.5, which decides its comparison with a threshold that has `adds_half`.
  bool is_at_most_key_minus_half = false;

  bool operator==(const FeatureValue&) const = default;
};
constexpr FeatureValue kMissingValue{0, true};

// The threshold of a split. For an integer feature, `adds_half` makes it `key` + 0.5.
struct Threshold {
  Key key = 0;
  bool adds_half = false;

  auto operator<=>(const Threshold&) const = default;
};
// Every value is at most this threshold, so a split on it separates only the missing values.
constexpr Threshold kInfiniteThreshold{kMaxKey, false};

inline bool is_less_equal(FeatureValue value, Threshold threshold) {
  return value.key - static_cast<int>(value.is_at_most_key_minus_half && threshold.adds_half) <=
         threshold.key;
}

// These negate the magnitude bits of a negative `value` without a branch, because the sign is
// unpredictable in real data.
inline Key encode_float_key(float value) {
  const auto bits = std::bit_cast<int32_t>(value);
  return ((bits & INT32_MAX) ^ bits >> 31) - (bits >> 31);
}

inline Key encode_float_key(double value) {
  const auto bits = std::bit_cast<int64_t>(value);
  return ((bits & INT64_MAX) ^ bits >> 63) - (bits >> 63);
}

float decode_real_key(Key key);
double decode_double_key(Key key);

Key encode_numeric_key(Decimal value);
Decimal decode_numeric_key(Key key);

Key encode_interval_key(Int128 microseconds);
Int128 decode_interval_key(Key key);

// Returns the value of `key` as a double: days for a date, and microseconds for other temporal
// types.
double convert_to_double(ColumnType type, Key key);

// Converts `value` for a feature of `type`, which must satisfy is_number. NaN becomes missing.
FeatureValue convert_number(ColumnType type, Decimal value);
FeatureValue convert_number(ColumnType type, double value);
FeatureValue convert_number(ColumnType type, float value);

// These convert between date and timestamp without time zone. The time of day is truncated.
Key convert_timestamp_to_date(Key timestamp);
Key convert_date_to_timestamp(Key date);

// Returns true if `key` encodes a value of `type`.
bool is_valid_key(ColumnType type, Key key);
bool is_infinite(ColumnType type, Key key);

// Returns the threshold halfway between two keys, such that `low` <= threshold < `high`. If
// either key is infinite, the threshold is `low`.
Threshold compute_midpoint(ColumnType type, Key low, Key high);

}  // namespace dtree
