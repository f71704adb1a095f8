#include "model/prune.h"

#include <gtest/gtest.h>

#include "model/sample_model.h"

namespace dtree::test::model_prune {

using sample_model::make_regressor;

TEST(Prune, PathRemovesTheWeakestSplitFirst) {
  const std::vector<PruningStep> path = compute_pruning_path(make_regressor().trees[0]);
  ASSERT_EQ(path.size(), 3);
  EXPECT_EQ(path[1].alpha, 0.5);
  EXPECT_EQ(path[1].leaf_count, 2);
  EXPECT_EQ(path[2].alpha, 20.25);
  EXPECT_EQ(path[2].impurity, 20.75);
}

TEST(Prune, WeakSplitCollapsesTogetherWithAStrongerChild) {
  Tree tree = make_regressor().trees[0];
  tree.stats[0].impurity = 6;  // The weighted gains are now 1 at the root and 5 at its child.
  tree.stats[1].impurity = 10;
  EXPECT_EQ(compute_collapse_alphas(tree), (std::vector<double>{3, 3, 0, 0, 0}));
}

TEST(Prune, ModelLosesTheValuesOfUnusedFeatures) {
  EXPECT_EQ(prune_model(make_regressor(), 0.49).trees[0].leaf_count(), 3);
  const Model pruned = prune_model(make_regressor(), 0.5);
  EXPECT_EQ(pruned.trees[0].leaf_count(), 2);
  EXPECT_EQ(pruned.features[1].categories.size(), 0);
  EXPECT_EQ(pruned.options, R"({"ccp_alpha":0.5})");
  EXPECT_THROW(prune_model(make_regressor(), -1), Error);
}

}  // namespace dtree::test::model_prune
