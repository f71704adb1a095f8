#include "plot/observed_categories.h"

#include <gtest/gtest.h>

#include "plot/decision_regions.h"

namespace dtree::test::plot_observed_categories {

TEST(ObservedCategories, KeepsTheFirstCategoriesInCanonicalOrder) {
  ObservedCategories observed{Feature()};
  const FeatureValue last = observed.add_category("z");
  EXPECT_EQ(observed.resolve_value(last).key, 0);
  for (uint32_t i = 0; i < kMaxAxisCategories; ++i) observed.add_category(std::to_string(100 + i));
  EXPECT_EQ(observed.get_feature().categories.size(), kMaxAxisCategories);
  EXPECT_EQ(observed.resolve_value(last).key, FeatureValue::kOtherCategory);
  EXPECT_EQ(observed.resolve_value(observed.add_category("101")).key, 1);
}

}  // namespace dtree::test::plot_observed_categories
