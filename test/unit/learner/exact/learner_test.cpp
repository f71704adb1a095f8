#include "learner/exact/learner.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::exact_learner {

TEST(ExactTreeLearner, TiesGoToTheFirstFeatureThenTheLowerThreshold) {
  const std::vector<double> values{1, 2, 3, 4};
  const Table table{Task::kClassification,
                    {{"a", ColumnType::kInteger, values}, {"b", ColumnType::kInteger, values}},
                    {0, 1, 1, 0}};
  const Node root = train_test_model(table).trees[0].nodes[0];
  EXPECT_EQ(root.feature, 0);
  EXPECT_EQ(root.threshold(), (Threshold{1, true}));
}

TEST(ExactTreeLearner, OutlierDoesNotReduceThePrecisionOfOtherTargets) {
  std::vector<double> targets{1e30};
  for (int x = 1; x <= 1000; ++x) targets.push_back(x > 700 ? 2e-9 : 1e-9);
  const Tree tree =
      train_test_model(make_sequence_table(Task::kRegression, targets), R"("max_depth": 2)")
          .trees[0];
  EXPECT_EQ(tree.nodes[tree.nodes[0].right].threshold(), (Threshold{700, true}));
}

TEST(ExactTreeLearner, BestFirstGrowthSplitsTheLeafWithTheHighestGain) {
  const Table table = make_sequence_table(Task::kRegression, {0, 1, 100, 110});
  const Tree tree = train_test_model(table, R"("max_leaf_nodes": 3)").trees[0];
  EXPECT_EQ(tree.leaf_count(), 3U);
  EXPECT_TRUE(tree.nodes[1].is_leaf());
}

TEST(ExactTreeLearner, RaisingTheLeafSizeMatchesGrowingFromScratch) {
  TrainingFixture fixture(make_random_table({500, 0, false, true, true}, 1));
  const exact::ExactBinnedDataset dataset(fixture.set, fixture.thread_pool);
  const auto check_tree = [&](int64_t leaf_size, const Tree& actual) {
    Options options = fixture.config.options;
    options.min_samples_leaf = static_cast<double>(leaf_size);
    const Tree expected =
        exact::grow_tree(fixture.set, dataset, fixture.all_rows, options, fixture.thread_pool);
    EXPECT_TRUE(
        std::ranges::equal(actual.stats, expected.stats, {}, &NodeStats::value, &NodeStats::value));
  };
  exact::grow_trees(fixture.set, dataset, fixture.all_rows, fixture.config.options, {1, 4, 30},
                    fixture.thread_pool, check_tree);
}

}  // namespace dtree::test::exact_learner
