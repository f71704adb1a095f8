#include "data/value_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

namespace dtree {
namespace {

template <typename Float>
std::string format_shortest_float(Float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const Decimal decimal = to_shortest_decimal(value);
  const int fraction_digit_count = count_digits(decimal.digits) - 1;
  const int scientific_exponent = decimal.exponent + fraction_digit_count;
  if (scientific_exponent >= -4 && scientific_exponent < 15) return format_decimal(decimal);
  return fmt::format("{}e{:+03}", format_decimal({decimal.digits, -fraction_digit_count}),
                     scientific_exponent);
}

std::string format_time_of_day(int64_t microseconds) {
  const int64_t seconds = microseconds / 1'000'000;
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     format_decimal({microseconds % 1'000'000, -6}).substr(1));
}

std::string format_date(Key day, std::string_view time_suffix) {
  // std::chrono stops at the year 32767, but the calendar repeats every 400 years.
  constexpr int64_t kDaysPerCycle = 146'097;
  const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::year(2000) / 1 / 1) +
                                         std::chrono::days(day % kDaysPerCycle));
  const int64_t year = static_cast<int>(date.year()) + day / kDaysPerCycle * 400;
  return fmt::format("{:04}-{:02}-{:02}{}{}", year > 0 ? year : 1 - year,
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time_suffix, year > 0 ? "" : " BC");
}

std::string format_timestamp(Key timestamp, std::string_view zone) {
  const Key day = convert_timestamp_to_date(timestamp);
  return format_date(
      day, fmt::format(" {}{}", format_time_of_day(timestamp - day * kMicrosPerDay), zone));
}

// Each part has its own sign, so that the text parses identically under every IntervalStyle.
std::string format_interval(Int128 microseconds) {
  const std::string_view sign = microseconds < 0 ? "-" : "";
  const Int128 magnitude = microseconds < 0 ? -microseconds : microseconds;
  auto days = static_cast<int64_t>(magnitude / kMicrosPerDay);
  const int64_t months = days > INT32_MAX ? std::min<int64_t>(days / 30, INT32_MAX) : 0;
  days = std::min<int64_t>(days - months * 30, INT32_MAX);
  const auto time_microseconds = static_cast<int64_t>(
      std::min<Int128>(magnitude - Int128{months * 30 + days} * kMicrosPerDay, INT64_MAX));

  std::string text;
  if (months > 0) text += fmt::format(" {}{} mons", sign, months);
  if (days > 0)
    text += fmt::format(" {}{} day{}", sign, days, days == 1 && microseconds > 0 ? "" : "s");
  if (time_microseconds > 0 || text.empty())
    text += fmt::format(" {}{}", sign, format_time_of_day(time_microseconds));
  return text.substr(1);
}

double parse_canonical_float(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

std::string format_float(double value) { return format_shortest_float(value); }
std::string format_float(float value) { return format_shortest_float(value); }

std::string format_value(ColumnType type, Key key) {
  if (is_infinite(type, key)) {
    return fmt::format("{}{}", key < 0 ? "-" : "", is_number(type) ? "Infinity" : "infinity");
  }
  switch (type) {
    case ColumnType::kReal: return format_float(decode_real_key(key));
    case ColumnType::kDouble: return format_float(decode_double_key(key));
    case ColumnType::kNumeric: return format_decimal(decode_numeric_key(key));
    case ColumnType::kMoney: return format_decimal({key, -2});
    case ColumnType::kDate: return format_date(key, "");
    case ColumnType::kTimestamp: return format_timestamp(key, "");
    case ColumnType::kTimestampTz: return format_timestamp(key, "+00");
    case ColumnType::kTime: return format_time_of_day(key);
    case ColumnType::kInterval: return format_interval(decode_interval_key(key));
    default: return fmt::to_string(key);
  }
}

std::string format_threshold(ColumnType type, Threshold threshold) {
  if (threshold == kInfiniteThreshold) return "Infinity";
  if (threshold.adds_half) return format_decimal({Int128{threshold.key} * 10 + 5, -1});
  return format_value(type, threshold.key);
}

bool is_canonically_less(ColumnType type, std::string_view a, std::string_view b) {
  if (is_float(type)) return parse_canonical_float(a) < parse_canonical_float(b);
  return is_number(type) ? is_decimal_text_less(a, b) : a < b;
}

}  // namespace dtree
