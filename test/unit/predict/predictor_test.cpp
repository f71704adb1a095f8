// Covers the Predictor implementations, and through them Scorer and decision_path.h.
#include "predict/predictor.h"

#include <gtest/gtest.h>

#include "predict/synthetic_model.h"

namespace dtree::test::predict_predictor {

using namespace predict_synthetic_model;

struct ConstantRow {
  FeatureValue operator()(size_t /*feature_index*/) const { return value; }
  FeatureValue value;
};

// Tree i tests `x <= 0`, with missing values going right. Its leaves are i and 10 * (i + 1).
Model make_stumps(size_t tree_count, Method method) {
  Model model = make_model({tree_count, 1, 1, 1, 0, method});
  for (double i = 0; Tree & tree : model.trees) {
    tree.nodes[0].missing_left = false;
    tree.stats[1].value = i++;
    tree.stats[2].value = 10 * i;
  }
  return model;
}

TEST(Predictor, ReturnsTheLeafOfASingleTree) {
  const Model model = make_stumps(1, Method::kTree);
  const PredictorFactory factory(model);
  const auto predictor = factory.make_predictor<ConstantRow>();
  ConstantRow row{{1}};
  EXPECT_EQ(predictor->predict(row).value, 10);
  EXPECT_EQ(predictor->predict_raw(row, 0), 10);
  EXPECT_EQ(predictor->predict_leaf(row), NodeIndex{2});
}

TEST(Predictor, AveragesAForest) {
  const Model model = make_stumps(3, Method::kForest);
  const PredictorFactory factory(model);
  const auto predictor = factory.make_predictor<ConstantRow>();
  ConstantRow row{kMissingValue};
  EXPECT_EQ(predictor->predict(row).value, (10 + 20 + 30) / 3);
  EXPECT_EQ(predictor->predict_leaf(row), std::nullopt);
}

TEST(Predictor, SumsBoostedTreesByOutput) {
  Model model = make_stumps(4, Method::kBoost);
  model.task = Task::kClassification;
  model.link = Link::kSoftmax;
  model.base_scores = {0.5, 0, 0};
  for (const char* label : {"a", "b", "c"}) model.labels.add(label);
  for (uint32_t i = 0; i < 4; ++i) model.trees[i].output_index = i % 3;
  const PredictorFactory factory(model);
  const auto predictor = factory.make_predictor<ConstantRow>();
  ConstantRow row{{1}};
  EXPECT_EQ(predictor->predict_raw(row, 0), 0.5 + 10 + 40);
  EXPECT_EQ(predictor->predict_raw(row, 2), 30);
  EXPECT_EQ(predictor->predict_label(row), 0U);
}

TEST(DecisionPath, RecordsThatAValueWasMissing) {
  DecisionPath path;
  trace_path(make_stumps(1, Method::kTree).trees[0], ConstantRow{kMissingValue}, path);
  ASSERT_EQ(path.steps.size(), 1U);
  EXPECT_FALSE(path.steps[0].goes_left);
  EXPECT_EQ(path.steps[0].route, Route::kMissing);
  EXPECT_EQ(path.leaf, 2U);
}

}  // namespace dtree::test::predict_predictor
