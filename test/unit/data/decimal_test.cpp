#include "data/decimal.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

namespace dtree::test::data_decimal {

// Double rounding would give a wrong result at or next to the midpoint of two floats.
RC_GTEST_PROP(Decimal, ConvertsToTheNearestFloat, ()) {
  const float low = std::ldexp(static_cast<float>(*rc::gen::inRange(1 << 23, 1 << 24)),
                               *rc::gen::inRange(-40, 40));
  const double midpoint = (double{low} + std::nextafter(low, HUGE_VALF)) / 2;
  Decimal value = to_shortest_decimal(midpoint);
  value.digits += *rc::gen::inRange(-1, 2);
  RC_ASSERT(to_float(value) == std::strtof(format_decimal(value).c_str(), nullptr));
}

TEST(Decimal, CountsDigitsAtEveryPowerOfTen) {
  Int128 power = 1;
  for (int exponent = 0; exponent <= Decimal::kMaxDigits; ++exponent, power *= 10) {
    EXPECT_EQ(count_digits(power - 1), exponent);
    EXPECT_EQ(count_digits(-power), exponent + 1);
  }
}

TEST(Decimal, ArithmeticIsExact) {
  EXPECT_EQ(format_decimal(compute_mean({1, -1}, {2, -1})), "0.15");
  EXPECT_EQ(format_decimal({ceil_to_exponent({-15, -1}, 0), 0}), "-1");
  EXPECT_EQ(format_decimal({ceil_to_exponent({11, -1}, 0), 0}), "2");
  EXPECT_EQ(format_decimal({-1200, -5}), "-0.012");
}

}  // namespace dtree::test::data_decimal
