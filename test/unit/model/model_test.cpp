#include "model/model.h"

#include <gtest/gtest.h>

#include "model/sample_model.h"

namespace dtree::test::model_model {

using sample_model::make_forest;
using sample_model::make_regressor;

TEST(Model, ImportancesAreFractionsOfTheWeightedGain) {
  const std::vector<double> importances = make_regressor().compute_importances();
  EXPECT_DOUBLE_EQ(importances[0], 20.25 / 20.75);
  EXPECT_DOUBLE_EQ(importances[1], 0.5 / 20.75);
}

TEST(Model, LookupsRejectUnknownArguments) {
  const Model model = make_forest();
  EXPECT_EQ(model.get_feature_index("color"), 1);
  EXPECT_THROW(model.get_feature_index("size"), Error);
  EXPECT_THROW(model.get_label_index("maybe"), Error);
  EXPECT_THROW(model.get_tree(1), Error);
  EXPECT_THROW(model.get_single_tree("prune"), Error);
}

TEST(Model, DecisionThresholdIsInclusiveAndRemovesAccuracy) {
  Model model = make_forest();
  model.oob_metrics = R"({"accuracy":0.5,"brier":0.25})";
  const std::vector<ClassProbability> probabilities{{0, 0.75}, {1, 0.25}};
  EXPECT_EQ(apply_decision_threshold(model, 1, 0.25).predict_label(probabilities), 1);
  EXPECT_EQ(apply_decision_threshold(model, 1, 0.26).predict_label(probabilities), 0);
  EXPECT_EQ(apply_decision_threshold(model, 1, 0.25).oob_metrics, R"({"brier":0.25})");
  EXPECT_THROW(apply_decision_threshold(model, 1, 1.5), Error);
}

}  // namespace dtree::test::model_model
