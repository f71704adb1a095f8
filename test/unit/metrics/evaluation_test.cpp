#include "metrics/evaluation.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::metrics_evaluation {

TEST(Evaluation, ComputesRegressionMetrics) {
  Model model;
  model.task = Task::kRegression;
  Evaluation evaluation;
  evaluation.set_model(model);
  evaluation.add_regression_row(2, 0);
  evaluation.add_regression_row(6, 8);
  evaluation.skip_row();
  EXPECT_EQ(evaluation.format_json(),
            R"({"mae":2.0,"mse":4.0,"r2":0.75,"rmse":2.0,"rows":2,"rows_skipped":1})");
}

TEST(Evaluation, CountsConfusionMatrix) {
  const Model model = make_example_model();
  Evaluation evaluation;
  evaluation.set_model(model);
  for (const char* actual : {"yes", "yes", "yes", "no"})
    evaluation.add_classification_row(model.trees[0].probabilities[4], 1, actual);
  const std::string json = evaluation.format_json();
  EXPECT_NE(json.find(R"("accuracy":0.75)"), std::string::npos) << json;
  EXPECT_NE(json.find(R"({"no":{"no":0,"yes":1},"yes":{"no":0,"yes":3}})"), std::string::npos);
}

TEST(Evaluation, ThresholdCurveCountsScoresAtOrAboveEachThreshold) {
  ContingencyTable table;
  table.add(as_bytes(encode_float_key(0.9)), "+", 2);
  table.add(as_bytes(encode_float_key(0.1)), "", 3);
  std::vector<std::array<uint64_t, 2>> actual;
  compute_threshold_curve(table, [&](const ThresholdCurvePoint& point) {
    actual.push_back({point.true_positives, point.false_positives});
  });
  EXPECT_EQ(actual, (std::vector<std::array<uint64_t, 2>>{{2, 3}, {2, 0}}));
}

}  // namespace dtree::test::metrics_evaluation
