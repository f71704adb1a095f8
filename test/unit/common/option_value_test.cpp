#include "common/option_value.h"

#include <gtest/gtest.h>

namespace dtree::test::common_option_value {

TEST(OptionValue, RewritesValuesInCanonicalForm) {
  Json options = Json::parse(R"({"a": "3.0", "b": -0.0, "c": "true", "d": ["y", "x", "y"]})");
  EXPECT_EQ(OptionValue("a", options["a"]).parse_integer(1), 3U);
  EXPECT_EQ(OptionValue("b", options["b"]).parse_nonnegative(), 0);
  EXPECT_TRUE(OptionValue("c", options["c"]).parse_boolean());
  EXPECT_EQ(OptionValue("d", options["d"]).parse_column_set().size(), 2U);
  EXPECT_EQ(options.dump(), R"({"a":3,"b":0.0,"c":true,"d":["x","y"]})");
}

TEST(OptionValue, ChecksBounds) {
  Json json = 1;
  OptionValue value("a", json);
  EXPECT_THROW(value.parse_integer(2), Error);
  EXPECT_THROW(value.parse_fraction(/*allows_one=*/false), Error);
  EXPECT_EQ(value.parse_fraction(/*allows_one=*/true), 1);
}

TEST(OptionValue, ErrorNamesTheOptionAndTheValidValues) {
  Json json = 1.5;
  try {
    OptionValue("size", json).parse_count_or_fraction(1, "row");
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.message(), R"(invalid value for option "size": 1.5)");
    EXPECT_EQ(
        error.hint(),
        R"(Valid values for "size" are an integer >= 1 (row count) or a fraction in (0, 1).)");
  }
}

}  // namespace dtree::test::common_option_value
