#include "learner/tree_learner.h"

#include <gtest/gtest.h>

namespace dtree::test::learner_tree_learner {

// A node is its row count, which is also its gain. A split moves one third of the rows to one
// child.
class RecordingLearner : public TreeLearner<int> {
 public:
  std::vector<int> list_splits(bool is_best_first, size_t max_split_count) {
    NodeList nodes;
    push_if_splittable(27, nodes);
    is_best_first ? grow_best_first(nodes, max_split_count)
                  : grow_depth_first(nodes, max_split_count);
    return splits_;
  }

 private:
  bool find_best_split(int& row_count) override { return row_count >= 7; }
  Children split_node(int row_count) override {
    splits_.push_back(row_count);
    return {row_count - row_count / 3, row_count / 3};
  }

  std::vector<int> splits_;
};

TEST(TreeLearner, DepthFirstSplitsTheSmallerChildFirst) {
  EXPECT_EQ(RecordingLearner().list_splits(false, SIZE_MAX), (std::vector{27, 9, 18, 12, 8}));
  EXPECT_EQ(RecordingLearner().list_splits(false, 2), (std::vector{27, 9}));
}

TEST(TreeLearner, BestFirstSplitsTheGreatestNodeFirst) {
  EXPECT_EQ(RecordingLearner().list_splits(true, 4), (std::vector{27, 18, 12, 9}));
}

}  // namespace dtree::test::learner_tree_learner
