// Converts a double to decimal with Grisu2 (Loitsch, "Printing Floating-Point Numbers Quickly and
// Accurately with Integers", 2010).
//
// Models store these digits in their options and metrics, so the algorithm is part of the stored
// format. std::to_chars and RapidJSON's writer both choose other final digits for some values.
#include "common/json_number.h"

#include <fmt/format.h>
#include <rapidjson/internal/dtoa.h>

#include <cmath>
#include <cstdint>
#include <iterator>

namespace dtree {
namespace {

// The value is significand * 10^exponent.
struct GrisuDigits {
  uint64_t significand;
  int exponent;
};

// Every number between the two rounding boundaries of `value` parses back to it. This scales the
// boundaries by a power of ten to 64-bit fixed point, truncates the upper one to the fewest digits
// that stay above the lower one, and then moves the last digit toward `value`, which must be > 0.
GrisuDigits compute_grisu2_digits(double value) {
  using rapidjson::internal::DiyFp;  // It represents f * 2^e.
  DiyFp lower_boundary;
  DiyFp upper_boundary;
  DiyFp(value).NormalizedBoundaries(&lower_boundary, &upper_boundary);
  int exponent = 0;
  const DiyFp scale = rapidjson::internal::GetCachedPower(upper_boundary.e, &exponent);
  const int fraction_bits = -(upper_boundary * scale).e;
  // Each boundary moves inward by 1 to cover the rounding error of the multiplication.
  const uint64_t upper = (upper_boundary * scale).f - 1;
  uint64_t interval_width = upper - ((lower_boundary * scale).f + 1);
  uint64_t value_distance = upper - (DiyFp(value).Normalize() * scale).f;

  // The scaled upper boundary always equals significand * digit_unit + remainder.
  uint64_t digit_unit = uint64_t{1} << fraction_bits;
  uint64_t significand = upper >> fraction_bits;
  uint64_t remainder = upper & (digit_unit - 1);
  while (significand >= 10 && remainder + significand % 10 * digit_unit <= interval_width) {
    remainder += significand % 10 * digit_unit;
    significand /= 10;
    digit_unit *= 10;
    ++exponent;
  }
  while (remainder > interval_width) {
    significand = significand * 10 + (remainder * 10 >> fraction_bits);
    remainder = remainder * 10 & (digit_unit - 1);
    interval_width *= 10;
    value_distance *= 10;
    --exponent;
  }
  while (remainder < value_distance && interval_width - remainder >= digit_unit &&
         (remainder + digit_unit < value_distance ||
          value_distance - remainder > remainder + digit_unit - value_distance)) {
    --significand;
    remainder += digit_unit;
  }
  return {significand, exponent};
}

}  // namespace

void append_json_double(double value, std::string& output) {
  if (!std::isfinite(value)) {
    output += "null";
    return;
  }
  if (std::signbit(value)) output += '-';
  const auto [significand, exponent] =
      value == 0 ? GrisuDigits{0, 0} : compute_grisu2_digits(std::abs(value));
  const fmt::format_int formatted(significand);
  const std::string_view digits(formatted.data(), formatted.size());
  // This many digits precede the decimal point. It is -2 for 0.001.
  const int point_position = static_cast<int>(digits.size()) + exponent;
  if (point_position < -3 || point_position > 15) {
    fmt::format_to(std::back_inserter(output), "{}{}{}e{:+03}", digits[0],
                   digits.size() > 1 ? "." : "", digits.substr(1), point_position - 1);
  } else if (point_position <= 0) {
    output.append("0.").append(-point_position, '0').append(digits);
  } else if (exponent >= 0) {
    output.append(digits).append(exponent, '0').append(".0");
  } else {
    output.append(digits, 0, point_position).append(".").append(digits, point_position);
  }
}

}  // namespace dtree
