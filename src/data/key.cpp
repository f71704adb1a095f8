#include "data/key.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dtree {
namespace {

// key.h explains the numeric encoding. An int64 has room for the keys of 1024 exponents.
constexpr int kNumericDigits = 16;
constexpr int64_t kMinSignificand = 1'000'000'000'000'000;
constexpr int64_t kKeysPerExponent = 9 * kMinSignificand;
constexpr int kMinNumericExponent = -527;
constexpr int kNumericExponentCount = 1024;
constexpr Key kNumericInfinity = kNumericExponentCount * kKeysPerExponent + 1;

// Beyond 2^62 microseconds (146,000 years), an interval's key counts seconds, so that the longest
// interval still fits in an int64.
constexpr int64_t kMaxExactIntervalMicros = int64_t{1} << 62;
constexpr int64_t kMicrosPerSecond = 1'000'000;
// This bounds an interval of 2^31 months of 30 days, 2^31 days and 2^63 microseconds.
constexpr Int128 kMaxIntervalMicros = (Int128{31} << 31) * kMicrosPerDay + (Int128{1} << 63);

// These are PostgreSQL's limits in days since 2000-01-01. Timestamps span 4714 BC to 294276 AD.
constexpr Key kMinDateKey = -2'451'545;
constexpr Key kMaxDateKey = 2'145'031'948;
constexpr Key kMaxTimestampDay = 106'751'982;

Key clamp_to_key(Int128 value) {
  return static_cast<Key>(std::clamp<Int128>(value, kMinKey, kMaxKey));
}

FeatureValue convert_decimal_to_integer(Decimal value) {
  const Int128 tenths = ceil_to_exponent(value, -1);
  const Int128 ceiling = ceil_to_exponent(value, 0);
  const Key key = clamp_to_key(ceiling);
  const bool is_in_range = key == ceiling && key != kMinKey;
  return {key, false, is_in_range && tenths <= ceiling * 10 - 5};
}

Key encode_money_key(Decimal value) {
  // Halves round away from zero, as in a cast.
  const bool is_negative = value.digits < 0;
  const Int128 tenths_of_cent =
      -ceil_to_exponent({is_negative ? value.digits : -value.digits, value.exponent}, -3);
  const Int128 cents = (tenths_of_cent + 5) / 10;
  return clamp_to_key(is_negative ? -cents : cents);
}

template <typename Float>
FeatureValue convert_float(ColumnType type, Float value) {
  if (std::isnan(value)) return kMissingValue;
  if (type == ColumnType::kReal) return {encode_float_key(static_cast<float>(value))};
  if (type == ColumnType::kDouble) return {encode_float_key(static_cast<double>(value))};
  if (!std::isinf(value)) return convert_number(type, to_shortest_decimal(value));
  if (type == ColumnType::kNumeric) return {value < 0 ? -kNumericInfinity : kNumericInfinity};
  return {value < 0 ? kMinKey : kMaxKey};
}

// Returns the decimal that format_value prints for a finite `key`.
Decimal convert_key_to_decimal(ColumnType type, Key key) {
  if (type == ColumnType::kReal) return to_shortest_decimal(decode_real_key(key));
  if (type == ColumnType::kDouble) return to_shortest_decimal(decode_double_key(key));
  return decode_numeric_key(key);
}

}  // namespace

float decode_real_key(Key key) {
  const auto magnitude = std::bit_cast<float>(static_cast<int32_t>(std::abs(key)));
  return key < 0 ? -magnitude : magnitude;
}

double decode_double_key(Key key) {
  return std::bit_cast<double>(std::abs(key) | (key & INT64_MIN));
}

Key encode_numeric_key(Decimal value) {
  if (value.digits == 0) return 0;
  const bool is_negative = value.digits < 0;
  const int exponent = value.exponent + count_digits(value.digits) - kNumericDigits;
  if (exponent < kMinNumericExponent) return is_negative ? 0 : 1;
  if (exponent >= kMinNumericExponent + kNumericExponentCount) {
    return is_negative ? 1 - kNumericInfinity : kNumericInfinity;
  }
  const int64_t digits = std::abs(static_cast<int64_t>(ceil_to_exponent(value, exponent)));
  const Key magnitude =
      (exponent - kMinNumericExponent) * kKeysPerExponent + (digits - kMinSignificand) + 1;
  return is_negative ? -magnitude : magnitude;
}

Decimal decode_numeric_key(Key key) {
  if (key == 0) return {};
  const int64_t rank = std::abs(key) - 1;
  const int64_t digits = kMinSignificand + rank % kKeysPerExponent;
  return {key < 0 ? -digits : digits,
          kMinNumericExponent + static_cast<int>(rank / kKeysPerExponent)};
}

Key encode_interval_key(Int128 microseconds) {
  const Int128 exact_part =
      std::clamp<Int128>(microseconds, -kMaxExactIntervalMicros, kMaxExactIntervalMicros);
  return static_cast<Key>(exact_part + ceil_to_exponent({microseconds - exact_part, -6}, 0));
}

Int128 decode_interval_key(Key key) {
  const Key exact_part = std::clamp(key, -kMaxExactIntervalMicros, kMaxExactIntervalMicros);
  return exact_part + Int128{key - exact_part} * kMicrosPerSecond;
}

double convert_to_double(ColumnType type, Key key) {
  if (is_infinite(type, key)) return key < 0 ? -HUGE_VAL : HUGE_VAL;
  switch (type) {
    case ColumnType::kReal: return decode_real_key(key);
    case ColumnType::kDouble: return decode_double_key(key);
    case ColumnType::kNumeric: return to_double(decode_numeric_key(key));
    case ColumnType::kMoney: return to_double({key, -2});
    case ColumnType::kInterval: return static_cast<double>(decode_interval_key(key));
    default: return static_cast<double>(key);
  }
}

FeatureValue convert_number(ColumnType type, Decimal value) {
  switch (type) {
    case ColumnType::kReal: return {encode_float_key(to_float(value))};
    case ColumnType::kDouble: return {encode_float_key(to_double(value))};
    case ColumnType::kNumeric: return {encode_numeric_key(value)};
    case ColumnType::kMoney: return {encode_money_key(value)};
    default: return convert_decimal_to_integer(value);
  }
}

FeatureValue convert_number(ColumnType type, double value) { return convert_float(type, value); }
FeatureValue convert_number(ColumnType type, float value) { return convert_float(type, value); }

Key convert_timestamp_to_date(Key timestamp) {
  if (timestamp == kMinKey) return INT32_MIN;
  if (timestamp == kMaxKey) return INT32_MAX;
  return timestamp / kMicrosPerDay - static_cast<int>(timestamp % kMicrosPerDay < 0);
}

Key convert_date_to_timestamp(Key date) {
  return date == INT32_MIN ? kMinKey : clamp_to_key(Int128{date} * kMicrosPerDay);
}

bool is_infinite(ColumnType type, Key key) {
  switch (type) {
    case ColumnType::kReal: return std::abs(key) == encode_float_key(HUGE_VALF);
    case ColumnType::kDouble: return std::abs(key) == encode_float_key(HUGE_VAL);
    case ColumnType::kNumeric: return std::abs(key) == kNumericInfinity;
    case ColumnType::kDate: return key == INT32_MIN || key == INT32_MAX;
    case ColumnType::kInterval:
    case ColumnType::kTimestamp:
    case ColumnType::kTimestampTz: return key == kMinKey || key == kMaxKey;
    default: return false;
  }
}

bool is_valid_key(ColumnType type, Key key) {
  const auto is_in_range = [key](Key low, Key high) { return low <= key && key <= high; };
  switch (type) {
    case ColumnType::kSmallInt: return is_in_range(INT16_MIN, INT16_MAX);
    case ColumnType::kInteger: return is_in_range(INT32_MIN, INT32_MAX);
    case ColumnType::kReal:
      return is_in_range(encode_float_key(-HUGE_VALF), encode_float_key(HUGE_VALF));
    case ColumnType::kDouble:
      return is_in_range(encode_float_key(-HUGE_VAL), encode_float_key(HUGE_VAL));
    case ColumnType::kNumeric: return is_in_range(-kNumericInfinity, kNumericInfinity);
    case ColumnType::kDate: return is_in_range(kMinDateKey, kMaxDateKey) || is_infinite(type, key);
    case ColumnType::kTimestamp:
    case ColumnType::kTimestampTz:
      return is_in_range(kMinDateKey * kMicrosPerDay, (kMaxTimestampDay + 1) * kMicrosPerDay - 1) ||
             is_infinite(type, key);
    case ColumnType::kTime: return is_in_range(0, kMicrosPerDay);
    case ColumnType::kInterval:
      return is_in_range(encode_interval_key(-kMaxIntervalMicros),
                         encode_interval_key(kMaxIntervalMicros)) ||
             is_infinite(type, key);
    default: return is_ordered(type);
  }
}

Threshold compute_midpoint(ColumnType type, Key low, Key high) {
  if (is_infinite(type, low) || is_infinite(type, high)) return {low};
  if (is_float(type) || type == ColumnType::kNumeric) {
    // Averaging in decimal makes 0.1 and 0.2 give 0.15 rather than 0.15000000000000002.
    const Key midpoint = convert_number(type, compute_mean(convert_key_to_decimal(type, low),
                                                           convert_key_to_decimal(type, high)))
                             .key;
    return {std::clamp(midpoint, low, high - 1)};
  }
  return {std::midpoint(low, high), is_integer(type) && ((low ^ high) & 1) != 0};
}

}  // namespace dtree
