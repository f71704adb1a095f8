#include "data/decimal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>

namespace dtree {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, Decimal::kMaxDigits + 2> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

Int128 abs_int128(Int128 value) { return value < 0 ? -value : value; }

template <typename Float>
Decimal compute_shortest_decimal(Float value) {
  // std::to_chars writes the shortest round-trip form, such as "-1.25e+02", which is parsed here.
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  int64_t digits = 0;
  int digit_count = 0;
  const char* cursor = text.data();
  for (; *cursor != 'e'; ++cursor) {
    if (*cursor == '-' || *cursor == '.') continue;
    digits = digits * 10 + (*cursor - '0');
    ++digit_count;
  }
  int exponent = 0;
  std::from_chars(cursor + (cursor[1] == '+' ? 2 : 1), end, exponent);
  return {value < 0 ? -digits : digits, exponent - digit_count + 1};
}

template <typename Float>
Float round_to_nearest(Decimal value) {
  // If the digits and the power of ten are both exact in Float, one operation rounds correctly.
  constexpr int kMaxExactExponent = sizeof(Float) == 8 ? 22 : 10;
  if (abs_int128(value.digits) >> std::numeric_limits<Float>::digits == 0 &&
      std::abs(value.exponent) <= kMaxExactExponent) {
    const auto digits = static_cast<Float>(static_cast<int64_t>(value.digits));
    const auto power = static_cast<Float>(kPowersOfTen[std::abs(value.exponent)]);
    return value.exponent < 0 ? digits / power : digits * power;
  }
  // Rounding to double and then to float is correct unless the double is exactly halfway between
  // two floats, in which case its low 29 bits are a one followed by zeros.
  if constexpr (sizeof(Float) < sizeof(double)) {
    if (abs_int128(value.digits) >> 53 == 0 && std::abs(value.exponent) <= 22) {
      const auto intermediate = round_to_nearest<double>(value);
      if (std::bit_cast<uint64_t>(intermediate) % (1U << 29) != 1U << 28) {
        return static_cast<Float>(intermediate);
      }
    }
  }
  std::array<char, 64> text{};
  const char* end = fmt::format_to(text.data(), "{}e{}", value.digits, value.exponent);
  Float result = 0;
  if (std::from_chars(text.data(), end, result).ec == std::errc()) return result;
  if (count_digits(value.digits) + value.exponent < 0) return 0;
  return std::numeric_limits<Float>::infinity() * (value.digits < 0 ? -1 : 1);
}

}  // namespace

int count_digits(Int128 digits) {
  const Int128 absolute = abs_int128(digits);
  const auto high_word = static_cast<uint64_t>(absolute >> 64);
  const auto bit_count =
      static_cast<int>(high_word != 0 ? 64 + std::bit_width(high_word)
                                      : std::bit_width(static_cast<uint64_t>(absolute)));
  const int min_digit_count = bit_count * 1233 >> 12;  // 1233 / 4096 approximates log10(2).
  return min_digit_count + static_cast<int>(absolute >= kPowersOfTen[min_digit_count]);
}

Decimal to_shortest_decimal(double value) { return compute_shortest_decimal(value); }
Decimal to_shortest_decimal(float value) { return compute_shortest_decimal(value); }

double to_double(Decimal value) { return round_to_nearest<double>(value); }
float to_float(Decimal value) { return round_to_nearest<float>(value); }

Int128 ceil_to_exponent(Decimal value, int exponent) {
  if (value.digits == 0) return 0;
  const int shift = value.exponent - exponent;
  if (shift >= 0) {
    if (count_digits(value.digits) + shift <= Decimal::kMaxDigits) {
      return value.digits * kPowersOfTen[shift];
    }
    return kPowersOfTen[Decimal::kMaxDigits] * (value.digits < 0 ? -1 : 1);
  }
  const Int128 divisor = kPowersOfTen[std::min(-shift, Decimal::kMaxDigits + 1)];
  return value.digits / divisor + static_cast<int>(value.digits % divisor > 0);
}

Decimal compute_mean(Decimal a, Decimal b) {
  if (a.digits == 0) a.exponent = b.exponent;
  if (b.digits == 0) b.exponent = a.exponent;
  const int exponent =
      std::max(std::min(a.exponent, b.exponent), std::max(a.exponent, b.exponent) - 17);
  return {(ceil_to_exponent(a, exponent) + ceil_to_exponent(b, exponent)) * 5, exponent - 1};
}

std::string format_decimal(Decimal value) {
  if (value.digits == 0) return "0";
  std::string text = fmt::to_string(abs_int128(value.digits));
  for (; value.exponent < 0 && text.back() == '0'; ++value.exponent) text.pop_back();
  if (value.exponent >= 0) {
    text.append(value.exponent, '0');
  } else {
    const size_t fraction_digit_count = -value.exponent;
    if (text.size() <= fraction_digit_count)
      text.insert(0, fraction_digit_count - text.size() + 1, '0');
    text.insert(text.size() - fraction_digit_count, 1, '.');
  }
  return value.digits < 0 ? "-" + text : text;
}

bool is_decimal_text_less(std::string_view a, std::string_view b) {
  const bool is_negative = a.starts_with('-');
  if (is_negative != b.starts_with('-')) return is_negative;
  const auto make_sort_key = [](std::string_view text) {
    const size_t integer_digit_count =
        text.ends_with("Infinity") ? SIZE_MAX : std::min(text.find('.'), text.size());
    return std::pair(integer_digit_count, text);
  };
  return is_negative ? make_sort_key(b) < make_sort_key(a) : make_sort_key(a) < make_sort_key(b);
}

}  // namespace dtree
