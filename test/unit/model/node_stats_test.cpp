#include "model/node_stats.h"

#include <gtest/gtest.h>

#include "model/sample_model.h"

namespace dtree::test::model_node_stats {

using sample_model::make_forest;
using sample_model::make_regressor;

TEST(NodeStats, PoolsTheMeansAndVariancesOfLeaves) {
  Model model = make_regressor();
  model.method = Method::kForest;
  Tree& tree = model.trees[0];
  tree.stats[0] = tree.stats[1] = {};
  compute_node_stats(model, tree);
  EXPECT_EQ(tree.stats[0].sample_count, 4);
  EXPECT_EQ(tree.stats[0].value, 5.5);
  EXPECT_EQ(tree.stats[0].impurity, 20.75);
}

TEST(NodeStats, ExpandsLeafProbabilitiesToAllNodes) {
  Model model = make_forest();
  Tree& tree = model.trees[0];
  tree.stats[3].weight = 3;
  EXPECT_FALSE(model.has_split_stats(tree));
  compute_node_stats(model, tree);
  EXPECT_TRUE(model.has_split_stats(tree));
  ASSERT_EQ(tree.probabilities.size(), 5);
  EXPECT_DOUBLE_EQ(tree.get_probability(0, 1), 4.0 / 6);
  EXPECT_EQ(tree.get_probability(1, 1), 0.75);
  EXPECT_EQ(tree.stats[1].impurity, 0.375);
  EXPECT_EQ(tree.stats[4].impurity, 0.5);
}

}  // namespace dtree::test::model_node_stats
