#include "model/feature.h"

#include <gtest/gtest.h>

namespace dtree::test::model_feature {

TEST(Feature, UnlistedCategoryIsNotMissing) {
  Feature feature;
  feature.categories.add("green");
  feature.categories.add("red");
  EXPECT_EQ(find_category(feature, "red"), FeatureValue{1});
  EXPECT_EQ(find_category(feature, "blue"), FeatureValue{FeatureValue::kOtherCategory});
}

}  // namespace dtree::test::model_feature
