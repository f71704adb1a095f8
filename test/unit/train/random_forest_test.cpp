#include "train/random_forest.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::train_random_forest {

TEST(RandomForest, PredictsTheTestRowsOfSeparableClasses) {
  EnsembleFixture fixture(
      make_cyclic_table(Task::kClassification, ColumnType::kInteger, 90, 3, std::identity()),
      R"("method": "forest", "n_trees": 5, "min_samples_leaf": 1)");
  TrainingContext context = fixture.make_context();
  const TrainingResult final_result = fit_forest(context);
  ASSERT_EQ(final_result.trees.size(), 5);
  for (const Tree& tree : final_result.trees) EXPECT_EQ(tree.leaf_count(), 3);
  EXPECT_NE(final_result.oob_metrics.find(R"("accuracy":1)"), std::string::npos);

  context.training_rows = std::span(fixture.all_rows).first(80);
  context.test_rows = std::span(fixture.all_rows).last(10);
  const TrainingResult fold_result = fit_forest(context);
  EXPECT_TRUE(fold_result.trees.empty());
  ASSERT_EQ(fold_result.test_scores.size(), 30);
  for (size_t i = 0; i < 10; ++i)
    EXPECT_EQ(fold_result.test_scores[3 * i + fixture.dataset.labels[80 + i]], 1);
}

}  // namespace dtree::test::train_random_forest
