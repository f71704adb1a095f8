// Grows the trees of random forests and of gradient boosting from binned features.
//
// The split search of a node gets its sums in one of two ways, which give the same tree:
// - A large node has a histogram of all columns. When it is split, only the smaller child's
//   histogram is built from rows. The larger child's is the parent's minus the smaller child's.
// - A node that is small, or that samples few features, builds the histogram of each sampled column
//   separately and discards it. So does every node if the HistogramPool is exhausted or if a
//   MulticlassSplitter is used.
//
// The sums are in fixed point. A node inherits its parent's GradientDiscretizer, unless its
// hessians are so small on that scale that rounding would distort the gains. The learner only
// chooses the splits. The caller computes the leaf values, in double precision.
#pragma once

#include <optional>
#include <span>

#include "common/limits.h"
#include "common/random.h"
#include "learner/histogram/histogram_builder.h"
#include "learner/histogram/model_tree_partition.h"
#include "learner/histogram/splitter.h"
#include "learner/tree_learner.h"

namespace dtree {

struct TreeParams {
  int max_depth = kMaxDepth;
  size_t max_leaf_count = SIZE_MAX;
  int64_t min_leaf_rows = 1;
  int64_t min_split_rows = 2;
  size_t max_features = 1;  // This many features are sampled for each node.
  double l2 = 0;
  // If true, a node is split even with a gain of zero, until all its targets are equal, as in CART.
  // If false, a split requires a positive gain. The value true requires a single shard.
  bool splits_until_pure = false;
  // If set, a MulticlassSplitter computes the gains from the labels. This requires a single shard.
  std::optional<Criterion> multiclass_criterion{};
};

struct HistogramSplittableNode {
  uint32_t index;
  NodeHistogram* histogram;  // This is null if the columns are summed separately.
  double gain = 0;           // This is in the units of the gradients, so nodes are comparable.

  // Of two nodes with equal gains, the one with the lower index is split first.
  bool operator<(const HistogramSplittableNode& other) const {
    return std::pair(gain, other.index) < std::pair(other.gain, index);
  }
};

// One instance grows any number of trees in sequence, and reuses its buffers.
class HistogramTreeLearner final : public TreeLearner<HistogramSplittableNode> {
 public:
  // Up to `shard_count` threads work on each large node.
  HistogramTreeLearner(const EncodedFeatures& features, const TreeParams& params,
                       size_t shard_count, ThreadPool& thread_pool);

  // `gradients` is indexed by SampleIndex, and `gradient_bounds` bounds the magnitudes of its
  // fields. In multiclass boosting, `label` is the class whose target-encoded columns are used;
  // otherwise it may be 0 or 1. See DataPartition for the two lists of rows.
  void grow_tree(std::span<const SampleIndex> training_rows,
                 std::span<const SampleIndex> prediction_only_rows, const GradientPair* gradients,
                 GradientPair gradient_bounds, uint32_t label, Random random);

  // These describe the most recent tree.
  const GrowingTree& tree() const { return tree_; }
  const DataPartition& partition() const { return partition_; }
  const ModelTreePartition& model_tree_partition() const { return model_tree_partition_; }

  // Returns the Newton step in the units of the gradients, clamped to the bounds of `leaf`.
  double compute_leaf_value(const TreeNode& leaf, const GradientSums& sums) const;

 private:
  bool find_best_split(HistogramSplittableNode& splittable) override;
  Children split_node(HistogramSplittableNode splittable) override;

  bool can_split(const TreeNode& node) const;
  bool is_pure(uint32_t node_index) const;
  bool should_build_node_histogram(int64_t row_count) const;
  HistogramSplitContext make_split_context(const TreeNode& node) const;

  NodeHistogram* compute_node_sums(uint32_t node_index);
  void build_shard_histogram(uint32_t node_index, size_t shard, NodeHistogram& histogram);
  bool refine_discretizer(uint32_t node_index);
  void apply_monotone_constraint(const TreeNode& parent);

  SplitInfo search_features(uint32_t node_index, const NodeHistogram* histogram);
  double estimate_null_gain(uint32_t node_index) const;
  std::span<const SampleIndex> prepare_column_search(uint32_t node_index, uint32_t label);
  bool search_column_from_rows(HistogramSplitter& splitter, uint32_t column_index,
                               std::span<const SampleIndex> rows);

  const EncodedFeatures& features_;
  const TreeParams params_;
  ThreadPool& thread_pool_;
  const bool has_categorical_feature_;
  GrowingTree tree_;
  DataPartition partition_;
  ModelTreePartition model_tree_partition_;
  HistogramPool histogram_pool_;
  HistogramBuilder histogram_builder_;
  std::optional<MulticlassSplitter> multiclass_splitter_;

  // These belong to the current call of grow_tree.
  const GradientPair* gradients_ = nullptr;
  uint32_t label_ = 0;
  Random random_{0};
  NodeList splittable_nodes_;
  std::vector<uint32_t> shuffled_features_;

  // These are the buffers for summing one column at a time.
  TrackedVector<SampleIndex> concatenated_rows_;
  TrackedVector<HistogramBin> ordered_gradients_;
  std::array<HistogramBin, kBinIndexCount> column_histogram_{};  // This is zero between searches.
};

}  // namespace dtree
