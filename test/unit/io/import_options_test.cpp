#include "io/import_options.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::io_import_options {

TEST(ImportOptions, InfersTheTypeOfEachCategoryList) {
  const std::vector<CategoryList> expected{{ColumnType::kNumeric, {"1", "2", "0.5"}},
                                           {ColumnType::kBoolean, {"true"}},
                                           {ColumnType::kText, {"a", "1"}}};
  EXPECT_EQ(parse_category_lists(R"([[1, 2.0, 0.5], [true], ["a", 1]])"), expected);
  EXPECT_EQ(parse_category_lists("null"), std::vector<CategoryList>());
  for (const char* json : {"[1]", "[[null]]", "[[[]]]", "{}", "["})
    EXPECT_FALSE(parse_category_lists(json)) << json;
}

TEST(ImportOptions, KeepsNullCategoryLists) {
  const ImportOptions options(R"({"categories": {"a": null, "b": [0, 1]}, "labels": null})");
  EXPECT_FALSE(options.categories.at("a"));
  EXPECT_TRUE(options.categories.at("b")->equals_codes());
  EXPECT_FALSE(options.labels);
  EXPECT_THROW(ImportOptions(R"({"label": []})"), Error);
}

}  // namespace dtree::test::io_import_options
