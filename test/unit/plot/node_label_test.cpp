#include "plot/node_label.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::plot_node_label {

TEST(NodeLabel, ShowsConditionOfSplitAndPredictionOfLeaf) {
  const Model model = make_example_model();
  const NodeLabeler labeler(model, model.trees[0]);
  const NodeLabel root = labeler.make_label({0});
  EXPECT_EQ(root.heading, std::vector<std::string>{"age <= 30"});
  EXPECT_EQ(root.details, (std::vector<std::string>{"10 rows, gini 0.48", "60% no, 40% yes"}));
  EXPECT_EQ(labeler.make_label({4}).heading, std::vector<std::string>{"approved = yes"});
}

}  // namespace dtree::test::plot_node_label
