#include "train/validation_set.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::train_validation_set {

TEST(ValidationSet, ScoresRegressionWithRowWeights) {
  Table table = make_sequence_table(Task::kRegression, {0, 4, 100});
  table.weights = {3, 1, 1};
  const TrainingFixture fixture(table);
  const auto predict_two = [](size_t /*sample_index*/) { return Prediction{{}, 2}; };
  EXPECT_DOUBLE_EQ(ValidationSet(fixture.set, {0, 1}, Metric::kMse).compute_score(predict_two), 4);
  EXPECT_DOUBLE_EQ(ValidationSet(fixture.set, {0, 1}, Metric::kR2).compute_score(predict_two),
                   1 - 4.0 / 3);
}

TEST(ValidationSet, BalancedAccuracyWeightsClassesEqually) {
  const TrainingFixture fixture(make_sequence_table(Task::kClassification, {0, 0, 0, 1}));
  const std::vector<ClassProbability> probabilities{{0, 1}};
  const auto compute_score = [&](Metric metric) {
    return ValidationSet(fixture.set, fixture.all_rows, metric)
        .compute_score([&](size_t /*sample_index*/) {
          return Prediction{probabilities, 0};
        });
  };
  EXPECT_DOUBLE_EQ(compute_score(Metric::kAccuracy), 0.75);
  EXPECT_DOUBLE_EQ(compute_score(Metric::kBalancedAccuracy), 0.5);
}

}  // namespace dtree::test::train_validation_set
