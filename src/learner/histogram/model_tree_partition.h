// The shape of a grown tree as the model stores it, and the rows that reach each of its nodes.
//
// While a tree grows, a split on a target-encoded column routes each training row by the mean of
// the earlier rows in its category (see dataset/target_encoder.h). The stored split routes whole
// categories, so different rows reach its children. This class routes the rows again, as the stored
// model does. A split that then leaves a child with fewer than `min_leaf_rows` rows is replaced by
// its larger child.
//
// Sample counts and weights come from this partition. Leaf values come from the grown tree, in
// which no row's route depends on its own target.
#pragma once

#include <span>

#include "dataset/target_encoder.h"
#include "learner/histogram/data_partition.h"
#include "learner/histogram/growing_tree.h"

namespace dtree {

class ModelTreePartition {
 public:
  struct StoredNode {
    uint32_t grown_index;  // This is the index of the corresponding node in the GrowingTree.
    uint32_t left_child;   // The right child has the next index.

    bool is_leaf() const { return left_child == 0; }
  };

  ModelTreePartition(const EncodedFeatures& features, const GrowingTree& grown_tree,
                     const DataPartition& grown_partition, int64_t min_leaf_rows,
                     ThreadPool& thread_pool)
      : features_(features),
        grown_tree_(grown_tree),
        grown_partition_(grown_partition),
        min_leaf_rows_(min_leaf_rows),
        thread_pool_(thread_pool),
        rerouted_partition_(grown_partition.shard_count(), thread_pool) {}

  // Call this after each tree has grown, with the lists that it was grown from.
  void route_rows(std::span<const SampleIndex> training_rows,
                  std::span<const SampleIndex> prediction_only_rows);

  // This is false if no split uses a target-encoded column. The stored tree is then the grown tree.
  bool is_rerouted() const { return is_rerouted_; }
  std::span<const StoredNode> nodes() const { return nodes_; }
  // The partition's node indices are those of nodes().
  const DataPartition& get_partition() const {
    return is_rerouted_ ? rerouted_partition_ : grown_partition_;
  }
  const SplitInfo& get_split(const StoredNode& node) const {
    return grown_tree_[node.grown_index].split;
  }

 private:
  uint32_t skip_undersized_splits(uint32_t node_index, uint32_t grown_index) const;

  const EncodedFeatures& features_;
  const GrowingTree& grown_tree_;
  const DataPartition& grown_partition_;
  const int64_t min_leaf_rows_;
  ThreadPool& thread_pool_;
  bool is_rerouted_ = false;
  TrackedVector<StoredNode> nodes_;
  DataPartition rerouted_partition_;
};

}  // namespace dtree
