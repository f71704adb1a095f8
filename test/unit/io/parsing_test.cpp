#include "io/parsing.h"

#include <gtest/gtest.h>

namespace dtree::test::io_parsing {

TEST(Parsing, PopsEmptyAndFinalTokens) {
  std::string_view text = "a,,b";
  for (const char* expected : {"a", "", "b", ""}) EXPECT_EQ(pop_token(text, ','), expected);
}

TEST(Parsing, NumberMustFillTheTextAndFitTheType) {
  EXPECT_EQ(try_parse_number<uint8_t>("255"), 255);
  for (const char* text : {"256", "-1", "1 ", "1.0", ""})
    EXPECT_FALSE(try_parse_number<uint8_t>(text)) << text;
}

TEST(Parsing, RemovesTheByteOrderMark) {
  EXPECT_EQ(prepare_input("\xEF\xBB\xBF{}", "input"), "{}");
}

}  // namespace dtree::test::io_parsing
