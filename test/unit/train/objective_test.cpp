#include "train/objective.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "ensemble_fixture.h"

namespace dtree::test::train_objective {

// The targets are 0, 0, 0, 0, 1, 1, 2 and 4, limited to `max_target`.
Table make_table(Task task, int max_target) {
  return make_cyclic_table(task, ColumnType::kInteger, 8, 8, [=](size_t x) {
    return std::min(std::array{0, 0, 0, 0, 1, 1, 2, 4}[x], max_target);
  });
}

// The base score minimizes the loss, so the gradients must sum to zero there.
void expect_optimum(const Table& table, Loss loss, double expected_score, double expected_loss) {
  const EnsembleFixture fixture(table);
  Options options;
  options.loss = loss;
  options.quantile = 0.8;
  const auto objective = make_objective(fixture.dataset, fixture.all_rows, options, "y");
  EXPECT_NEAR(objective->base_scores()[0], expected_score, 1e-12);
  std::vector<double> scores;
  for (const double score : objective->base_scores()) scores.resize(scores.size() + 8, score);
  EXPECT_NEAR(objective->compute_loss(scores.data(), fixture.all_rows), expected_loss, 1e-12);
  if (objective->renews_leaf_values()) {
    EXPECT_EQ(objective->renew_leaf_value(scores.data(), fixture.all_rows), 0);
    return;
  }
  std::vector<GradientPair> gradients(scores.size());
  objective->compute_gradients(scores.data(), 0, 8, gradients.data());
  GradientSums sums;
  objective->accumulate_gradients(scores.data(), gradients.data(), 0, 8,
                                  std::array<uint32_t, 8>{}.data(), &sums);
  EXPECT_NEAR(sums.gradient, 0, 1e-5);
  EXPECT_GT(sums.hessian, 1);
}

TEST(Objective, RegressionLossesStartAtTheirOptimum) {
  const Table table = make_table(Task::kRegression, 4);
  expect_optimum(table, Loss::kSquaredError, 1, 14);
  expect_optimum(table, Loss::kAbsoluteError, 0, 4);
  expect_optimum(table, Loss::kQuantile, 2, 10 * 0.2 + 2 * 0.8);
  expect_optimum(table, Loss::kPoisson, 0, 8);
}

TEST(Objective, LogLossesStartAtTheClassPriors) {
  expect_optimum(make_table(Task::kClassification, 1), {}, 0, 8 * std::log(2));
  expect_optimum(make_table(Task::kClassification, 2), {}, std::log(0.5), 12 * std::log(2));
}

TEST(Objective, PoissonRejectsTargetsThatAreAllZero) {
  EXPECT_THROW(expect_optimum(make_table(Task::kRegression, 0), Loss::kPoisson, 0, 0), Error);
}

}  // namespace dtree::test::train_objective
