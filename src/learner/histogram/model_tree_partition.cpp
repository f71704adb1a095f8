#include "learner/histogram/model_tree_partition.h"

namespace dtree {

void ModelTreePartition::route_rows(std::span<const SampleIndex> training_rows,
                                    std::span<const SampleIndex> prediction_only_rows) {
  is_rerouted_ = false;
  nodes_.resize(grown_tree_.node_count());
  for (uint32_t i = 0; i < nodes_.size() && !is_rerouted_; ++i) {
    const TreeNode& node = grown_tree_[i];
    nodes_[i] = {i, node.left_child};
    is_rerouted_ = !node.is_leaf() && features_.get_column(node.split.column_index).kind ==
                                          BinnedFeature::Kind::kTargetEncoded;
  }
  if (!is_rerouted_) return;

  rerouted_partition_.initialize_root(training_rows, prediction_only_rows);
  nodes_.assign(1, {0, 0});
  for (uint32_t node_index = 0; node_index < nodes_.size(); ++node_index) {
    const uint32_t grown_index = skip_undersized_splits(node_index, nodes_[node_index].grown_index);
    const TreeNode& grown_node = grown_tree_[grown_index];
    nodes_[node_index].grown_index = grown_index;
    if (grown_node.is_leaf()) continue;
    nodes_[node_index].left_child = static_cast<uint32_t>(nodes_.size());
    nodes_.push_back({grown_node.left_child, 0});
    nodes_.push_back({grown_node.right_child(), 0});
    const SplitInfo& split = grown_node.split;
    const size_t row_count = rerouted_partition_.count_training_rows(node_index);
    // Prediction-only rows keep their bins, so that no out-of-bag row is routed by its own target.
    rerouted_partition_.split_node(
        node_index,
        {split.left_bins, features_.get_stored_bin_reader(split.column_index, row_count),
         features_.get_bin_reader(split.column_index, row_count)},
        [](size_t /*shard*/) {});
  }
}

// Descends from `grown_index` to a leaf, or to the first split that sends at least min_leaf_rows_
// of the rows of stored node `node_index` to each side.
uint32_t ModelTreePartition::skip_undersized_splits(uint32_t node_index,
                                                    uint32_t grown_index) const {
  constexpr int64_t kMinInterruptCheckRowCount = 256;
  while (!grown_tree_[grown_index].is_leaf()) {
    const TreeNode& node = grown_tree_[grown_index];
    const BinReader bin_reader = features_.get_stored_bin_reader(
        node.split.column_index, rerouted_partition_.count_training_rows(node_index));
    int64_t left_count = 0;
    int64_t right_count = 0;
    for (size_t shard = 0; shard < rerouted_partition_.shard_count(); ++shard) {
      for (const SampleIndex row : rerouted_partition_.get_training_rows(node_index, shard)) {
        const auto goes_left = static_cast<int64_t>(node.split.left_bins.contains(bin_reader[row]));
        left_count += goes_left;
        right_count += 1 - goes_left;
        if (std::min(left_count, right_count) >= min_leaf_rows_) return grown_index;
      }
    }
    if (left_count + right_count >= kMinInterruptCheckRowCount) thread_pool_.check_for_interrupts();
    grown_index = left_count >= right_count ? node.left_child : node.right_child();
  }
  return grown_index;
}

}  // namespace dtree
