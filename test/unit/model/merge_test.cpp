#include "model/merge.h"

#include <gtest/gtest.h>

#include "model/node_stats.h"
#include "model/renumber.h"
#include "model/sample_model.h"

namespace dtree::test::model_merge {

using sample_model::get_error_message;
using sample_model::make_forest;
using sample_model::make_regressor;

Model make_complete_forest() {
  Model forest = make_forest();
  compute_node_stats(forest, forest.trees[0]);
  return forest;
}

TEST(MergeForests, WeightsByRowCountAndTranslatesCodes) {
  Model second = make_complete_forest();
  second.row_count = 12;
  second.labels = sort_canonically(ColumnType::kText, {"maybe", "no"});
  second.features[1].categories = sort_canonically(ColumnType::kText, {"blue", "green"});
  const Model merged = merge_forest_models({make_complete_forest(), second});

  EXPECT_EQ(merged.row_count, 16);
  EXPECT_EQ(merged.trees[1].weight / merged.compute_total_tree_weight(), 0.75);
  EXPECT_EQ(merged.labels[merged.get_node_label(merged.trees[0], 3)], "yes");
  EXPECT_EQ(merged.labels[merged.get_node_label(merged.trees[1], 3)], "no");
  EXPECT_EQ(merged.features[1].categories[merged.trees[0].category_sets[0][0]], "red");
  EXPECT_EQ(merged.features[1].categories[merged.trees[1].category_sets[0][0]], "green");
}

TEST(MergeForests, RejectsIncompatibleModels) {
  Model renamed = make_complete_forest();
  renamed.features[0].name = "z";
  EXPECT_EQ(get_error_message([&] {
              merge_forest_models({make_complete_forest(), renamed});
            }),
            R"(the forests differ in feature 1: "x" and "z")");
  EXPECT_THROW(merge_forest_models({make_regressor()}), Error);
}

}  // namespace dtree::test::model_merge
