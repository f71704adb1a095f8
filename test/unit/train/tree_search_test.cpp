#include "train/tree_search.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::train_tree_search {

TEST(TreeSearch, SelectsTheCandidateThatFitsTheTarget) {
  std::vector<double> labels(90);
  std::fill_n(labels.begin() + 30, 30, 1);  // Separating these rows takes two splits.
  TrainingFixture fixture(make_sequence_table(Task::kClassification, labels),
                          R"("tune": {"max_depth": [1, 2]})");
  const exact::ExactBinnedDataset dataset(fixture.set, fixture.thread_pool);
  const auto [hyperparams, record] =
      search_tree_hyperparams(fixture.set, dataset, fixture.config, fixture.thread_pool);
  EXPECT_EQ(hyperparams.options.max_depth, 2);
  EXPECT_EQ(record.fold_count, 5U);
  ASSERT_EQ(record.candidates.size(), 2U);
  EXPECT_LT(record.candidates[0].score.mean, record.candidates[1].score.mean);
}

}  // namespace dtree::test::train_tree_search
