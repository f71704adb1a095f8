#include "learner/histogram/learner.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"
#include "learner/histogram/tree_converter.h"

namespace dtree::test::histogram_learner {

// Grows one tree on the squared error at a score of zero.
struct GrownTree {
  GrownTree(const Table& table, const TreeParams& params, size_t shard_count)
      : fixture(table),
        features(fixture.dataset, fixture.all_rows, fixture.thread_pool),
        learner(features, params, shard_count, fixture.thread_pool) {
    for (const double target : fixture.dataset.targets)
      gradients.push_back({static_cast<float>(-target), 1});
    learner.grow_tree(fixture.all_rows, {}, gradients.data(), {100, 1}, 0, Random(0));
    tree =
        TreeConverter(features).build_tree(learner.model_tree_partition(), partition_node_indices);
  }

  EnsembleFixture fixture;
  const EncodedFeatures features;
  HistogramTreeLearner learner;
  std::vector<GradientPair> gradients;
  TrackedVector<uint32_t> partition_node_indices;
  Tree tree;
};

TEST(HistogramTreeLearner, SplitsTheLeafWithTheLargestGainFirst) {
  const Table table =
      make_cyclic_table(Task::kRegression, ColumnType::kInteger, 400, 4, [](size_t x) {
        return std::array{0, 1, 50, 60}[x];
      });
  for (const size_t shard_count : {1, 3}) {
    const GrownTree grown(table, {.max_leaf_count = 3}, shard_count);
    const std::vector<Node>& nodes = grown.tree.nodes;
    ASSERT_EQ(nodes.size(), 5);
    EXPECT_EQ(nodes[0].operand, 1);
    EXPECT_TRUE(nodes[1].is_leaf());
    EXPECT_EQ(nodes[2].operand, 2);
    EXPECT_FALSE(grown.learner.model_tree_partition().is_rerouted());
    const TreeNode& leaf = grown.learner.tree()[grown.partition_node_indices[1]];
    EXPECT_EQ(leaf.row_count(), 200);
    EXPECT_EQ(grown.learner.compute_leaf_value(leaf, {-100, 200}), 0.5);
  }
}

// The feature has too many categories for a dataset column, so every split is target-encoded.
TEST(ModelTreePartition, HoldsTheRowsThatTheConvertedTreeRoutesToEachLeaf) {
  const Table table = make_cyclic_table(Task::kRegression, ColumnType::kText, 1800, 300,
                                        [](size_t x) { return x % 100; });
  const GrownTree grown(table, {.min_leaf_rows = 20, .min_split_rows = 40}, 2);
  const ModelTreePartition& stored = grown.learner.model_tree_partition();
  ASSERT_TRUE(stored.is_rerouted());
  const auto node_rows = route_rows(table, grown.fixture.model, grown.tree);
  ASSERT_GT(node_rows.size(), 5);
  for (size_t i = 0; i < node_rows.size(); ++i) {
    EXPECT_EQ(stored.get_partition().count_training_rows(grown.partition_node_indices[i]),
              node_rows[i].size());
    EXPECT_GE(node_rows[i].size(), 20);
  }
}

}  // namespace dtree::test::histogram_learner
