#include "train/gradient_boosting.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::train_gradient_boosting {

// With the targets 0 and 8, the residuals start at 4 and each iteration halves them.
TEST(Booster, ShrinksTheResidualsByTheLearningRate) {
  EnsembleFixture fixture(make_cyclic_table(Task::kRegression, ColumnType::kInteger, 20, 2,
                                            [](size_t x) { return 8 * x; }),
                          R"("method": "boost", "learning_rate": 0.5, "subsample": 1,
                             "min_samples_leaf": 1)");
  const TrainingContext context = fixture.make_context();
  Booster booster(context, fixture.all_rows, {}, true);
  for (const double residual : {2.0, 1.0, 0.5}) {
    booster.run_iteration();
    EXPECT_DOUBLE_EQ(booster.compute_loss(fixture.all_rows), 20 * residual * residual);
  }
  const TrainingResult result = std::move(booster).take_result(2);
  ASSERT_EQ(result.trees.size(), 2);
  EXPECT_EQ(result.base_scores, std::vector{4.0});
  EXPECT_DOUBLE_EQ(result.trees[1].stats[1].value, -1);
}

}  // namespace dtree::test::train_gradient_boosting
