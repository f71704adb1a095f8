#include "data/key.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "data/value_format.h"

namespace dtree::test::data_key {

std::string format_midpoint(ColumnType type, double low, double high) {
  return format_threshold(
      type, compute_midpoint(type, convert_number(type, low).key, convert_number(type, high).key));
}

RC_GTEST_PROP(Key, PreservesTheOrderOfDoubles, (uint64_t first, uint64_t second)) {
  const auto a = std::bit_cast<double>(first * 0x9E3779B97F4A7C15);
  const auto b = *rc::gen::element(std::bit_cast<double>(second * 0x9E3779B97F4A7C15),
                                   std::nextafter(a, HUGE_VAL), -a);
  RC_PRE(!std::isnan(a) && !std::isnan(b) && a != b);
  RC_ASSERT((encode_float_key(a) < encode_float_key(b)) == (a < b));
  const Threshold threshold = compute_midpoint(
      ColumnType::kDouble, encode_float_key(std::min(a, b)), encode_float_key(std::max(a, b)));
  const double parsed =
      std::strtod(format_threshold(ColumnType::kDouble, threshold).c_str(), nullptr);
  RC_ASSERT(parsed == decode_double_key(threshold.key));
  RC_ASSERT(std::min(a, b) <= parsed && parsed < std::max(a, b));
}

RC_GTEST_PROP(Key, PreservesFifteenDigitsOfANumeric, (int64_t digits, int8_t exponent)) {
  const Decimal value{digits % 1'000'000'000'000'000, exponent};
  RC_ASSERT(format_decimal(decode_numeric_key(encode_numeric_key(value))) == format_decimal(value));
  RC_ASSERT(encode_numeric_key(value) < encode_numeric_key({value.digits + 1, exponent}));
}

TEST(Key, NumericKeysMatchTheExampleInTheHeader) {
  EXPECT_EQ(encode_numeric_key({1, 0}), 4608000000000000001);
  EXPECT_EQ(encode_numeric_key({15, -1}), 4608500000000000001);
  EXPECT_EQ(encode_numeric_key({150000000000000001, -17}), 4608500000000000002);
  EXPECT_EQ(encode_numeric_key({9999999999999999, -15}), 4617000000000000000);
  EXPECT_EQ(encode_numeric_key({10, 0}), 4617000000000000001);
  EXPECT_EQ(encode_numeric_key({-150000000000000001, -17}), -4608500000000000001);
}

TEST(Key, MidpointsAreShortDecimals) {
  for (const ColumnType type : {ColumnType::kReal, ColumnType::kDouble, ColumnType::kNumeric}) {
    EXPECT_EQ(format_midpoint(type, 0.1, 0.2), "0.15");
  }
  EXPECT_EQ(format_midpoint(ColumnType::kInteger, 50, 51), "50.5");
  EXPECT_EQ(format_midpoint(ColumnType::kInteger, -2, -1), "-1.5");
  EXPECT_EQ(format_midpoint(ColumnType::kDouble, 1.6e308, 1.7e308), "1.65e+308");
}

TEST(Key, FractionComparesExactlyWithAnIntegerThreshold) {
  const auto goes_left = [](double value, Threshold threshold) {
    return is_less_equal(convert_number(ColumnType::kInteger, value), threshold);
  };
  EXPECT_TRUE(goes_left(50.5, {50, true}));
  EXPECT_FALSE(goes_left(50.5000001, {50, true}));
  EXPECT_FALSE(goes_left(50.2, {50, false}));
  EXPECT_TRUE(goes_left(-1.5, {-2, true}));
  EXPECT_FALSE(goes_left(1e300, {INT64_MAX - 1, true}));
}

}  // namespace dtree::test::data_key
