// The nodes of the tree that the histogram learner is growing.
#pragma once

#include "learner/histogram/split_info.h"

namespace dtree {

struct TreeNode {
  bool is_leaf() const { return left_child == 0; }
  uint32_t right_child() const { return left_child + 1; }
  int64_t row_count() const { return sums.get_row_count(discretizer.row_count_bits); }

  HistogramBin sums{};
  LeafValueBounds bounds{};
  uint32_t left_child = 0;
  int depth = 0;
  SplitInfo split{};
  GradientDiscretizer discretizer{};  // This defines the units of `sums`, `bounds` and `split`.
};

// Node 0 is the root. Siblings are adjacent, and have higher indices than their parent.
class GrowingTree {
 public:
  size_t node_count() const { return nodes_.size(); }
  size_t leaf_count() const { return nodes_.size() / 2 + 1; }
  TreeNode& operator[](size_t node_index) { return nodes_[node_index]; }
  const TreeNode& operator[](size_t node_index) const { return nodes_[node_index]; }

  void initialize_root(const GradientDiscretizer& discretizer) {
    nodes_.assign(1, {.discretizer = discretizer});
  }

  // Applies the `split` of a leaf, and returns the index of its left child. This invalidates all
  // references to nodes.
  uint32_t add_children(uint32_t parent_index) {
    const auto left_index = static_cast<uint32_t>(nodes_.size());
    nodes_.resize(left_index + 2);
    TreeNode& parent = nodes_[parent_index];
    parent.left_child = left_index;
    const auto make_child = [&](const HistogramBin& sums) {
      return TreeNode{sums, parent.bounds, 0, parent.depth + 1, {}, parent.discretizer};
    };
    nodes_[left_index] = make_child(parent.split.left_sums);
    nodes_[left_index + 1] = make_child(parent.sums - parent.split.left_sums);
    return left_index;
  }

 private:
  TrackedVector<TreeNode> nodes_;
};

}  // namespace dtree
