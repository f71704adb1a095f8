#include "common/json_number.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

namespace dtree::test::common_json_number {

std::string format_double(double value) {
  std::string text;
  append_json_double(value, text);
  return text;
}

TEST(JsonNumber, MatchesTheStoredFormat) {
  // For the last value, Grisu2 gives more digits than the shortest form, 1e+23.
  for (const char* text :
       {"0.0", "-0.0", "1.0", "-12.5", "0.0001", "1e-05", "100000000000000.0", "1e+15", "1.5e+300",
        "5e-324", "0.30000000000000004", "1.7976931348623157e+308", "9.999999999999999e+22"}) {
    EXPECT_EQ(format_double(std::strtod(text, nullptr)), text);
  }
  EXPECT_EQ(format_double(NAN), "null");
  EXPECT_EQ(format_double(-HUGE_VAL), "null");
}

TEST(JsonNumber, RoundTripsRandomBitPatterns) {
  std::mt19937_64 generator(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto value = std::bit_cast<double>(generator());
    if (!std::isfinite(value)) continue;
    ASSERT_EQ(std::strtod(format_double(value).c_str(), nullptr), value);
  }
}

}  // namespace dtree::test::common_json_number
