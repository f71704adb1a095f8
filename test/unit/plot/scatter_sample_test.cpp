#include "plot/scatter_sample.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::plot_scatter_sample {

TEST(ScatterSample, IsBoundedButSummarizesAllRows) {
  const Model model = make_example_model();
  ScatterSample scatter(model, 0, std::nullopt);
  for (Key age = 0; age <= 3000; ++age)
    scatter.add(std::array{FeatureValue{age}, FeatureValue{1}}, 2.0 * static_cast<double>(age) + 1);
  scatter.add(std::array{kMissingValue, FeatureValue{1}}, 0);
  EXPECT_EQ(scatter.points().size(), ScatterSample::kMaxPointCount);
  EXPECT_EQ(scatter.row_count(), 3001);
  EXPECT_EQ(scatter.skipped_row_count(), 1);
  EXPECT_EQ(scatter.x_extent().high, 3000);
  EXPECT_NEAR(scatter.evaluate_regression_line(10), 21, 1e-9);
}

}  // namespace dtree::test::plot_scatter_sample
