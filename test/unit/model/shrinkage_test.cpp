#include "model/shrinkage.h"

#include <gtest/gtest.h>

#include <cmath>

#include "model/node_stats.h"
#include "model/sample_model.h"

namespace dtree::test::model_shrinkage {

using sample_model::make_forest;
using sample_model::make_regressor;

TEST(Shrinkage, ScalesEachDifferenceFromTheParent) {
  Tree tree = make_regressor().trees[0];
  // The geometric means of the row counts are sqrt(8) at depth 1 and sqrt(2) at depth 2, so the
  // factors are 1/2 and 1/3.
  apply_shrinkage(tree, std::sqrt(8));
  EXPECT_EQ(tree.stats[0].value, 5.5);
  EXPECT_DOUBLE_EQ(tree.stats[1].value, 3.25);
  EXPECT_DOUBLE_EQ(tree.stats[3].value, 3.25 + 1.0 / 3);
}

TEST(Shrinkage, GivesAbsentLabelsAPositiveProbability) {
  Model model = make_forest();
  Tree& tree = model.trees[0];
  compute_node_stats(model, tree);
  apply_shrinkage(tree, std::sqrt(2));
  EXPECT_DOUBLE_EQ(tree.get_probability(2, 0), 0.75);
  EXPECT_DOUBLE_EQ(tree.get_probability(2, 1), 0.25);
}

}  // namespace dtree::test::model_shrinkage
