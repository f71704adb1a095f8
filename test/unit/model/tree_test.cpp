#include "model/tree.h"

#include <gtest/gtest.h>

#include "model/sample_model.h"

namespace dtree::test::model_tree {

using sample_model::make_regressor;

TEST(Tree, RoutesThresholdsCategoriesAndMissingValues) {
  const Tree tree = make_regressor().trees[0];
  EXPECT_TRUE(tree.goes_left(tree.nodes[0], {5}));
  EXPECT_FALSE(tree.goes_left(tree.nodes[0], {6}));
  EXPECT_FALSE(tree.goes_left(tree.nodes[0], kMissingValue));
  EXPECT_TRUE(tree.goes_left(tree.nodes[1], {1}));
  EXPECT_FALSE(tree.goes_left(tree.nodes[1], {FeatureValue::kOtherCategory}));
}

TEST(Tree, ComputesDepthsParentsAndGains) {
  const Tree tree = make_regressor().trees[0];
  EXPECT_EQ(tree.compute_depths(), (std::vector<int>{0, 1, 2, 2, 1}));
  EXPECT_EQ(tree.compute_parents(), (std::vector<NodeIndex>{0, 0, 1, 1, 0}));
  EXPECT_EQ(tree.compute_gain(1), 1);
  EXPECT_EQ(tree.compute_weighted_gain(1), 0.5);
}

TEST(Tree, PruningRelinksTheRemainingNodes) {
  const Tree pruned = prune_nodes(make_regressor().trees[0],
                                  [](NodeIndex /*node_index*/, int depth) { return depth == 1; });
  ASSERT_EQ(pruned.nodes.size(), 3);
  EXPECT_EQ(pruned.stats[pruned.nodes[0].right].value, 10);
}

// The number of binary trees with n splits is the nth Catalan number.
TEST(Tree, LinkChildrenAcceptsExactlyTheBinaryTrees) {
  std::vector<int> tree_counts(10);
  for (size_t node_count = 0; node_count < tree_counts.size(); ++node_count) {
    for (uint32_t bits = 0; bits < 1U << node_count; ++bits) {
      std::vector<Node> nodes(node_count);
      std::vector<bool> is_split(node_count);
      for (size_t i = 0; i < node_count; ++i) is_split[i] = (bits >> i & 1) != 0;
      tree_counts[node_count] += static_cast<int>(link_children(nodes, is_split));
    }
  }
  EXPECT_EQ(tree_counts, (std::vector<int>{0, 1, 0, 1, 0, 2, 0, 5, 0, 14}));
}

}  // namespace dtree::test::model_tree
