#include "io/xgboost.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "io/binary_codec.h"

namespace dtree::test::io_xgboost {

// Returns a file with two copies of the tree "f0 < 0.5 ? 1 : 2".
std::string make_file(const std::string& attributes) {
  const std::string tree = R"({"tree_param": {}, "left_children": [1, -1, -1],
      "right_children": [2, -1, -1], "split_indices": [0, 0, 0], "split_conditions": [0.5, 1, 2],
      "default_left": [1, 0, 0], "sum_hessian": [2, 1, 1]})";
  return R"({"learner": {"attributes": )" + attributes + R"(,
      "learner_model_param": {"num_feature": "1", "base_score": "[2.5E-1]"},
      "objective": {"name": "reg:squarederror"},
      "gradient_booster": {"name": "gbtree", "model": {"gbtree_model_param": {},
      "tree_info": [0, 0], "trees": [)" +
         tree + "," + tree + "]}}}}";
}

TEST(XgboostImport, ValueEqualToTheThresholdGoesRight) {
  const Model model = decode_model(import_xgboost(make_file("{}"), "{}"));
  const Tree& tree = model.trees[0];
  EXPECT_EQ(model.base_scores[0], 0.25);
  EXPECT_TRUE(tree.goes_left(tree.nodes[0], convert_number(ColumnType::kReal, 0.49999997F)));
  EXPECT_FALSE(tree.goes_left(tree.nodes[0], convert_number(ColumnType::kReal, 0.5F)));
  EXPECT_TRUE(tree.goes_left(tree.nodes[0], kMissingValue));
}

TEST(XgboostImport, BestIterationAppliesOnlyToAnEstimator) {
  const std::string booster = make_file(R"({"best_iteration": "0"})");
  EXPECT_THROW(import_xgboost(booster, "{}"), Error);
  EXPECT_EQ(decode_model(import_xgboost(booster, R"({"n_trees": 2})")).trees.size(), 2U);
  const std::string estimator =
      make_file(R"({"best_iteration": "0", "best_score": "1", "scikit_learn": "{}"})");
  EXPECT_EQ(decode_model(import_xgboost(estimator, "{}")).trees.size(), 1U);
}

}  // namespace dtree::test::io_xgboost
