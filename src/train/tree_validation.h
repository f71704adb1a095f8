// Scores a tree and its pruned versions on validation rows, routing each row only once.
//
// route_rows() finds each row's leaf in the fully grown tree. group_rows_by_leaf() maps those to
// the leaves of a truncated tree, and sorts the rows by leaf. Nodes are numbered in preorder, so
// the rows below any node are then contiguous, and compute_scores() can treat any node as a leaf.
#pragma once

#include <span>
#include <vector>

#include "train/validation_set.h"

namespace dtree {

class TreeValidator {
 public:
  // For classification, `row_indices` should be ordered by class, which makes scoring faster.
  TreeValidator(const TrainingSet& set, TrackedVector<RowIndex> row_indices, Metric metric,
                ThreadPool& thread_pool);

  // `full_tree` must outlive the following calls of group_rows_by_leaf().
  void route_rows(const Tree& full_tree);
  // `tree` is the routed tree, or the result of replacing some of its subtrees with leaves.
  void group_rows_by_leaf(const Tree& tree);

  // Returns the score of `tree` after cost-complexity pruning with each of `alphas`. `tree` has the
  // nodes of the grouped tree, but its predictions may differ. `collapse_alphas` is the result of
  // compute_collapse_alphas(), and may be empty if all `alphas` are 0.
  std::vector<double> compute_scores(const Tree& tree, std::span<const double> collapse_alphas,
                                     std::span<const double> alphas) const;

 private:
  // The total weight of consecutive rows that have the same leaf and the same target or label.
  struct WeightedTarget {
    double target;
    double weight;
  };

  // Applies stable_partition_indices() with the split of `node`.
  size_t partition_rows(const Node& node, std::span<uint32_t> validation_indices,
                        uint32_t* right_indices) const;
  double compute_node_loss(const Tree& tree, NodeIndex node_index) const;
  std::span<const WeightedTarget> get_node_targets(NodeIndex node_index) const {
    return std::span(targets_).subspan(node_begins_[node_index],
                                       node_ends_[node_index] - node_begins_[node_index]);
  }

  const TrainingSet& set_;
  const ValidationSet validation_set_;
  const Metric metric_;
  ThreadPool& thread_pool_;

  const Tree* full_tree_ = nullptr;
  TrackedVector<NodeIndex> full_tree_leaves_;  // Indexed by validation index.
  TrackedVector<WeightedTarget> targets_;      // Sorted by leaf.
  // These give each node's range in targets_.
  TrackedVector<uint32_t> node_begins_;
  TrackedVector<uint32_t> node_ends_;
};

}  // namespace dtree
