#include "learner/exact/tree_builder.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::exact_tree_builder {

// Builds a tree whose root separates the first two of four rows from the last two.
Tree build_stump(Task task, const std::vector<double>& targets, Criterion criterion) {
  TrainingFixture fixture(make_sequence_table(task, targets));
  const exact::DataPartition partition(fixture.set, fixture.all_rows, fixture.thread_pool);
  exact::TreeNode left{{0, 2}};
  exact::TreeNode right{{2, 4}};
  return exact::build_tree(fixture.set, partition, {{0, 4}, &left, &right}, criterion,
                           fixture.thread_pool);
}

TEST(ExactTreeBuilder, ComputesMeansAndVariances) {
  const Tree tree = build_stump(Task::kRegression, {1, 3, 6, 6}, Criterion::kSquaredError);
  EXPECT_EQ(tree.nodes[0].right, 2U);
  EXPECT_EQ(tree.stats[0].value, 4);
  EXPECT_EQ(tree.stats[0].impurity, 4.5);
  EXPECT_EQ(tree.stats[1].impurity, 1);
  EXPECT_EQ(tree.stats[2].value, 6);
}

TEST(ExactTreeBuilder, ComputesClassProbabilities) {
  const Tree tree = build_stump(Task::kClassification, {0, 1, 1, 2}, Criterion::kGini);
  EXPECT_EQ(tree.get_probability(0, 1), 0.5);
  EXPECT_EQ(tree.stats[0].impurity, 0.625);
  EXPECT_EQ(tree.get_probability(1, 2), 0);
  EXPECT_EQ(tree.get_probability(2, 2), 0.5);
}

}  // namespace dtree::test::exact_tree_builder
