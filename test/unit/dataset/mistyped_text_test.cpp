#include "dataset/mistyped_text.h"

#include <gtest/gtest.h>

namespace dtree::test::dataset_mistyped_text {

std::string get_suggestion(const std::vector<std::string>& texts) {
  Dictionary categories;
  for (const std::string& text : texts) categories.add(text);
  return suggest_cast(categories).value_or("");
}

TEST(MistypedText, SuggestsACastOnlyIfNearlyAllValuesHaveOneType) {
  EXPECT_TRUE(get_suggestion({"1", "-2.5", "3e4"}).ends_with("to numeric"));
  EXPECT_TRUE(get_suggestion({"2024-01-31", "2024/02/01 10:00"}).ends_with("date or timestamp"));
  EXPECT_EQ(get_suggestion({"1", "2", "3 kg"}), "");
  EXPECT_EQ(get_suggestion({}), "");
}

}  // namespace dtree::test::dataset_mistyped_text
