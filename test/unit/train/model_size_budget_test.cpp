#include "train/model_size_budget.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "common/limits.h"

namespace dtree::test::train_model_size_budget {

TEST(ModelSizeBudget, ProjectsTheDecodedSizeFromTheTreesSoFar) {
  Tree tree;
  tree.nodes.resize(1);
  tree.probabilities.push_back(std::vector<ClassProbability>(1000));
  ModelSizeBudget budget;
  budget.add_tree(tree, 1000);
  const size_t tree_count_at_limit = kMaxDecodedBytes / get_decoded_node_bytes(1000);
  EXPECT_NO_THROW(budget.check_projected_size(tree_count_at_limit));
  EXPECT_THROW(budget.check_projected_size(tree_count_at_limit * 3 / 2), Error);
}

}  // namespace dtree::test::train_model_size_budget
