#include "train/tree_grid.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::train_tree_grid {

std::vector<TreeGrid> build_grids(size_t row_count, const std::string& options) {
  std::vector<double> labels(row_count);
  for (size_t row = 0; row < row_count; row += 2) labels[row] = 1;
  TrainingFixture fixture(make_sequence_table(Task::kClassification, labels), options);
  return build_tree_grids(fixture.set, {&fixture.config.options, 1}, fixture.thread_pool);
}

TEST(TreeGrid, AutomaticSizingTriesLeafSizesUpToATenthOfTheRows) {
  const std::vector<TreeGrid> grids = build_grids(100, "");
  ASSERT_EQ(grids.size(), 2U);
  EXPECT_EQ(grids[1].options.min_samples_leaf, 4);
  EXPECT_EQ(grids[0].alphas.front(), 0);
  EXPECT_EQ(grids[0].alphas.back(), 0.5);  // This is the Gini impurity of the root.
  EXPECT_EQ(build_grids(160, "").size(), 3U);
}

TEST(TreeGrid, SizeLimitOrSmallTableDisablesAutomaticSizing) {
  EXPECT_EQ(build_grids(100, R"("max_depth": 3)").at(0).alphas, std::vector<double>{0});
  EXPECT_EQ(build_grids(49, "").at(0).smoothings, std::vector<double>{0});
}

}  // namespace dtree::test::train_tree_grid
