#include "predict/compiled_ensemble.h"

#include <array>
#include <numeric>
#include <utility>

namespace dtree {

CompiledEnsemble::RowState::RowState(const CompiledEnsemble& ensemble)
    : row_bytes(ThresholdBinMapper::kBinArraySize +
                std::max<size_t>(kLeafByteIndexCount, ensemble.set_table_.row_byte_count())),
      reals(ensemble.real_feature_indices_.size()),
      slots(2 * std::max(ensemble.inputs_.size(), ThresholdBinMapper::kMaxInputCount)),
      leaf_ids(ensemble.roots_.size()) {
  static_assert(kLeafByteIndexCount == ThresholdBinMapper::kBinArraySize);
}

size_t CompiledEnsemble::get_memory_size() const {
  size_t quantizer_bytes = 0;
  for (const Input& input : inputs_) quantizer_bytes += input.quantizer.get_memory_size();
  const size_t index_count =
      model_node_indices_.size() + frontier_nodes_.size() + first_leaf_ids_.size();
  return quantizer_bytes + general_nodes_.size() * sizeof(PredictorNode) +
         binned_nodes_.size() * sizeof(BinnedNode) + bitmask_nodes_.size() * sizeof(BitmaskNode) +
         set_table_.get_memory_size() + category_bitsets_.size() +
         leaf_outputs_.size() * sizeof(double) + index_count * sizeof(uint32_t) +
         bin_mapper_.get_memory_size() + (top_levels_ ? top_levels_->get_memory_size() : 0);
}

void CompiledEnsemble::fill_real_slots(const float* reals, int32_t* slots) const {
  for (size_t i = 0, count = real_feature_indices_.size(); i < count; ++i) {
    const auto ordinal = static_cast<int32_t>(encode_float_key(reals[i]));
    const bool is_missing = std::isnan(reals[i]);
    slots[2 * i] = is_missing ? INT32_MIN : ordinal;
    slots[2 * i + 1] = is_missing ? INT32_MAX : ordinal;
  }
}

// The trees of a batch advance one level at a time, so that their cache misses overlap. Every few
// levels, a compaction removes the trees that have reached a leaf from the batch.
template <typename GetChild, typename IsSplit>
void CompiledEnsemble::traverse_interleaved(uint32_t* node_indices, GetChild get_child,
                                            IsSplit is_split) const {
  constexpr size_t kBatchSize = 128;
  constexpr size_t kLevelsPerCompaction = 4;
  // A leaf's value is prefetched if the node index is also the leaf id.
  const char* leaf_values = leaf_outputs_.empty()
                                ? reinterpret_cast<const char*>(model_node_indices_.data())
                                : reinterpret_cast<const char*>(leaf_outputs_.data());
  const size_t prefetch_stride = has_deduplicated_leaves() ? 0
                                 : leaf_outputs_.empty()   ? sizeof(NodeIndex)
                                                           : sizeof(double);
  for (size_t first_tree = 0; first_tree < roots_.size(); first_tree += kBatchSize) {
    std::array<uint32_t, kBatchSize> active_trees;
    std::array<uint32_t, kBatchSize> current_nodes;
    size_t active_count = std::min(kBatchSize, roots_.size() - first_tree);
    std::iota(active_trees.begin(), active_trees.end(), first_tree);
    std::copy_n(node_indices + first_tree, active_count, current_nodes.begin());
    for (size_t level_count = initial_level_count_; active_count > 0;
         level_count = kLevelsPerCompaction) {
      for (; level_count > 0; --level_count) {
#pragma GCC unroll 4
        for (size_t i = 0; i < active_count; ++i) current_nodes[i] = get_child(current_nodes[i]);
      }
      // This loop is separate from the compaction, whose stores would stall these loads.
      std::array<uint8_t, kBatchSize> is_active;
      for (size_t i = 0; i < active_count; ++i) {
        node_indices[active_trees[i]] = current_nodes[i];
        is_active[i] = static_cast<uint8_t>(is_split(current_nodes[i]));
        __builtin_prefetch(leaf_values +
                           (current_nodes[i] & (is_active[i] - 1U)) * prefetch_stride);
      }
      const size_t previous_count = std::exchange(active_count, 0);
      for (size_t i = 0; i < previous_count; active_count += is_active[i++]) {
        active_trees[active_count] = active_trees[i];
        current_nodes[active_count] = current_nodes[i];
      }
    }
  }
}

template <bool kHasCategories>
void CompiledEnsemble::traverse_general_nodes(const int32_t* slots, uint32_t* node_indices) const {
  const PredictorNode* nodes = general_nodes_.data();
  const uint8_t* bitsets = category_bitsets_.data();
  const auto get_child = [=](uint32_t index) {
    const PredictorNode& node = nodes[index];
    const int32_t ordinal =
        slots[kHasCategories ? node.slot & ~PredictorNode::kCategoricalFlag : node.slot];
    auto goes_right = static_cast<uint32_t>(ordinal > node.operand);
    if constexpr (kHasCategories) {
      // Both kinds of split are evaluated, and a mask selects the result to avoid a branch.
      const uint32_t categorical_mask = -(node.slot / PredictorNode::kCategoricalFlag);
      const auto bit_index = static_cast<uint32_t>(ordinal);
      const uint32_t category_goes_right =
          ~bitsets[(node.operand + bit_index / 8) & categorical_mask] >> bit_index % 8 & 1;
      goes_right = (category_goes_right & categorical_mask) | (goes_right & ~categorical_mask);
    }
    __builtin_prefetch(&nodes[node.left_child + goes_right]);
    return node.left_child + goes_right;
  };
  traverse_interleaved(node_indices, get_child,
                       [=](uint32_t index) { return nodes[index].left_child != index; });
}

template <typename CompactNode>
void CompiledEnsemble::traverse_compact_nodes(const CompactNode* nodes, const uint8_t* row_bytes,
                                              uint32_t* node_indices) const {
  const auto get_child = [=](uint32_t index) {
    index += nodes[index].get_child_offset(row_bytes);
    __builtin_prefetch(&nodes[index]);
    return index;
  };
  traverse_interleaved(node_indices, get_child,
                       [=](uint32_t index) { return nodes[index].left_offset != 0; });
  // With deduplicated leaves, each node index must still be converted to a leaf id.
  for (const uint32_t first_leaf_id : first_leaf_ids_) {
    *node_indices = first_leaf_id + get_leaf_value_index(nodes[*node_indices]);
    ++node_indices;
  }
}

void CompiledEnsemble::find_leaves(RowState& row) const {
  const int32_t* slots = row.slots.data();
  uint8_t* row_bytes = row.row_bytes.data();
  // The array holds frontier ids, then node indices, and finally leaf ids.
  uint32_t* ids = row.leaf_ids.data();
  if (top_levels_) {
    const bool has_missing_values = bin_mapper_.compute_bins(slots, row_bytes);
    top_levels_->find_frontier_ids({row_bytes, has_missing_values, slots}, ids);
    if (node_format_ == NodeFormat::kNone) return;
    for (uint32_t& id : std::span(ids, roots_.size())) id = frontier_nodes_[id];
  } else {
    std::ranges::copy(roots_, ids);
  }
  if (node_format_ == NodeFormat::kBinned) {
    traverse_compact_nodes(binned_nodes_.data(), row_bytes, ids);
  } else if (node_format_ == NodeFormat::kBitmask) {
    set_table_.copy_row_bits(slots, row_bytes + ThresholdBinMapper::kBinArraySize);
    traverse_compact_nodes(bitmask_nodes_.data(), row_bytes, ids);
  } else if (category_bitsets_.empty()) {
    traverse_general_nodes<false>(slots, ids);
  } else {
    traverse_general_nodes<true>(slots, ids);
  }
}

double CompiledEnsemble::sum_leaf_outputs(RowState& row) const {
  static_assert(kTreesPerSumGroup % SimdTopLevels::kTreesPerBlock == 0);
  const auto sum_groups = [&](auto sum_group) {
    double sum = 0;
    for (size_t begin = 0; begin < roots_.size(); begin += kTreesPerSumGroup)
      sum += sum_group(begin, std::min(begin + kTreesPerSumGroup, roots_.size()));
    return sum;
  };
  if (top_levels_ && node_format_ == NodeFormat::kNone) {
    // The top levels sum the outputs during the traversal, without storing the leaf ids.
    const SimdTopLevels& top_levels = *top_levels_;
    const SimdTopLevels::BinnedRow binned_row{
        row.row_bytes.data(), bin_mapper_.compute_bins(row.slots.data(), row.row_bytes.data()),
        row.slots.data()};
    return sum_groups([&](size_t begin, size_t end) {
      return top_levels.sum_leaf_outputs(binned_row, leaf_outputs_.data(), begin, end);
    });
  }
  find_leaves(row);
  const uint32_t* leaf_ids = row.leaf_ids.data();
  return sum_groups([&](size_t begin, size_t end) {
    return std::accumulate(leaf_ids + begin, leaf_ids + end, 0.0,
                           [&](double sum, uint32_t id) { return sum + leaf_outputs_[id]; });
  });
}

}  // namespace dtree
