#include "model/validate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "model/node_stats.h"
#include "model/sample_model.h"

namespace dtree::test::model_validate {

using sample_model::get_error_message;
using sample_model::make_forest;
using sample_model::make_regressor;

// Returns the validation error for a valid model after `corrupt` has modified it.
std::string get_validation_error(Model model, void (*corrupt)(Model&)) {
  EXPECT_NO_THROW(validate_model(model));
  corrupt(model);
  return get_error_message([&] { validate_model(model); });
}

TEST(Validate, NamesTheTreeNodeAndValue) {
  EXPECT_EQ(get_validation_error(make_regressor(),
                                 [](Model& model) { model.trees[0].nodes[1].feature = 0; }),
            R"(invalid model: tree 0, node 1 has a categorical split on ordered feature "x")");
  EXPECT_EQ(get_validation_error(make_regressor(),
                                 [](Model& model) { model.trees[0].nodes[0].feature = 2; }),
            "invalid model: tree 0, node 0 has feature index 2, expected less than 2");
  EXPECT_EQ(get_validation_error(make_regressor(),
                                 [](Model& model) { model.trees[0].stats[3].weight = NAN; }),
            "invalid model: tree 0, node 3 has weight nan, expected a finite number > 0");
}

TEST(Validate, NamesTheFeature) {
  EXPECT_EQ(get_validation_error(make_regressor(),
                                 [](Model& model) { model.features[0].missing_count = 5; }),
            R"(invalid model: feature "x" is missing in 5 rows, expected at most 4)");
  EXPECT_EQ(
      get_validation_error(make_regressor(), [](Model& model) { model.features[1].name = "x"; }),
      R"(invalid model: feature name "x" is not unique)");
}

TEST(Validate, ChecksTheWeightsAndLabelsOfAForest) {
  Model forest = make_forest();
  compute_node_stats(forest, forest.trees[0]);
  EXPECT_EQ(get_validation_error(forest, [](Model& model) { model.trees[0].weight = 0; }),
            "invalid model: tree 0 has weight 0, expected 1e-100 to 1e+100");
  EXPECT_EQ(
      get_validation_error(forest,
                           [](Model& model) {
                             model.labels = {};
                             model.labels.add("no");
                           }),
      "invalid model: tree 0, node 0 has label index 1, expected ascending indices less than 1");
}

}  // namespace dtree::test::model_validate
