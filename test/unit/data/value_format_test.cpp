#include "data/value_format.h"

#include <gtest/gtest.h>

namespace dtree::test::data_value_format {

TEST(ValueFormat, FloatsUsePostgresNotation) {
  EXPECT_EQ(format_float(0.0001), "0.0001");
  EXPECT_EQ(format_float(0.00001), "1e-05");
  EXPECT_EQ(format_float(1.5e15), "1.5e+15");
  EXPECT_EQ(format_float(0.1F), "0.1");
}

TEST(ValueFormat, TemporalValuesUseIsoNotation) {
  EXPECT_EQ(format_value(ColumnType::kDate, 59), "2000-02-29");
  EXPECT_EQ(format_value(ColumnType::kDate, -2'451'545), "4714-11-24 BC");
  EXPECT_EQ(format_value(ColumnType::kDate, INT32_MAX), "infinity");
  EXPECT_EQ(format_value(ColumnType::kTimestampTz, -500'000), "1999-12-31 23:59:59.5+00");
  EXPECT_EQ(format_value(ColumnType::kInterval, -kMicrosPerDay - 1'000'000), "-1 days -00:00:01");
}

TEST(ValueFormat, CanonicalOrderIsByValueOnlyForNumbers) {
  EXPECT_TRUE(is_canonically_less(ColumnType::kNumeric, "9.5", "10"));
  EXPECT_TRUE(is_canonically_less(ColumnType::kInteger, "-10", "-9"));
  EXPECT_TRUE(is_canonically_less(ColumnType::kDouble, "2", "1e+20"));
  EXPECT_TRUE(is_canonically_less(ColumnType::kText, "10", "9"));
}

}  // namespace dtree::test::data_value_format
