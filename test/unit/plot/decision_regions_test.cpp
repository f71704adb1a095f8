#include "plot/decision_regions.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::plot_decision_regions {

TEST(DecisionRegions, FollowTheFixedValueOfOtherFeatures) {
  const Model model = make_example_model();
  for (const auto& [color_code, expected_label] : {std::pair(0, 0U), {2, 1U}}) {
    const std::vector<Region> regions = compute_regions(
        model, 0, std::nullopt, std::array{kMissingValue, FeatureValue{color_code}});
    ASSERT_EQ(regions.size(), 2);
    EXPECT_EQ(regions[0].x.high, 30);
    EXPECT_EQ(regions[1].x.low, 30);
    EXPECT_EQ(regions[1].label, expected_label);
  }
}

}  // namespace dtree::test::plot_decision_regions
