// Exact decimal numbers. They are the intermediate form for conversions between number types.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace dtree {

using Int128 = __int128;

// Represents `digits` * 10^`exponent`, where `digits` has at most kMaxDigits decimal digits.
struct Decimal {
  static constexpr int kMaxDigits = 37;

  Int128 digits = 0;
  int exponent = 0;
};

// Returns the number of decimal digits, without the sign. The result for 0 is 0.
int count_digits(Int128 digits);

// Returns the shortest decimal that converts back to `value`, which must be finite.
Decimal to_shortest_decimal(double value);
Decimal to_shortest_decimal(float value);

// These round correctly. They return an infinity on overflow and zero on underflow.
double to_double(Decimal value);
float to_float(Decimal value);

// Returns ceil(`value` / 10^`exponent`), clamped to a magnitude of 10^kMaxDigits.
Int128 ceil_to_exponent(Decimal value, int exponent);

// Returns (`a` + `b`) / 2, for arguments of up to 18 digits. The result is exact unless their
// exponents differ by more than 17.
Decimal compute_mean(Decimal a, Decimal b);

// Formats `value` without an exponent and without trailing zeros after the decimal point.
std::string format_decimal(Decimal value);

// Returns true if `a` is numerically less than `b`. Each is "Infinity", "-Infinity", or a number of
// any length in the format of format_decimal.
bool is_decimal_text_less(std::string_view a, std::string_view b);

}  // namespace dtree
