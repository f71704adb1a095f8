#include "io/pandas_categories.h"

#include <gtest/gtest.h>

namespace dtree::test::io_pandas_categories {

// Returns the index of the feature that receives the list [10, 20, 30].
size_t find_list_owner(std::string_view first_info, std::string_view second_info) {
  Importer importer("LightGBM", ColumnType::kDouble, "{}");
  importer.set_features({"a", "b"});
  std::array features{parse_feature_info(first_info), parse_feature_info(second_info)};
  for (LightgbmFeature& feature : features) feature.is_used = true;
  assign_pandas_categories(parse_category_lists("[[10, 20, 30]]").value(), features, importer);
  EXPECT_NE(importer.get_categories(0).has_value(), importer.get_categories(1).has_value());
  return importer.get_categories(0) ? 0 : 1;
}

TEST(PandasCategories, AssignsAListToTheOnlyPlausibleFeature) {
  EXPECT_EQ(find_list_owner("[0:1]", "-1:0:1:2"), 1U);
  EXPECT_EQ(find_list_owner("[0:2]", "[0.5:2]"), 0U);
  EXPECT_EQ(find_list_owner("0:1:2:3", "[0:2]"), 1U);
}

TEST(PandasCategories, RejectsAnAmbiguousAssignment) {
  EXPECT_THROW(find_list_owner("[0:2]", "-1:0:1:2"), Error);
}

}  // namespace dtree::test::io_pandas_categories
