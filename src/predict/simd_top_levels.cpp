// simd_top_levels.h describes the layout and the algorithm. The levels are unrolled by template
// recursion: the parameter pack `right_masks` has a mask for each level above the current one, with
// the deepest level first, so its size is the current depth.
#include "predict/simd_top_levels.h"

#include <algorithm>
#include <utility>

#include "common/interrupt.h"

// The inlined traversal is one long function, which the sanitizers need many minutes to instrument.
#ifdef WITH_SANITIZER
#define FORCE_INLINE
#else
#define FORCE_INLINE __attribute__((always_inline))
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/simd_top_levels.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<uint8_t, SimdTopLevels::kTreesPerBlock>;
using ByteVector = hn::Vec<ByteTag>;
using ByteMask = hn::Mask<ByteTag>;

// Returns, for each lane, the byte of the node that the lane's masks lead to. `bytes` belongs to
// the level's first node, and consecutive nodes are kStride bytes apart.
template <size_t kStride>
FORCE_INLINE inline ByteVector select_node_bytes(const uint8_t* bytes) {
  return hn::Load(ByteTag(), bytes);
}

template <size_t kStride, typename... Masks>
FORCE_INLINE inline ByteVector select_node_bytes(const uint8_t* bytes, ByteMask last_mask,
                                                 Masks... earlier_masks) {
  return hn::IfThenElse(last_mask,
                        select_node_bytes<2 * kStride>(bytes + kStride, earlier_masks...),
                        select_node_bytes<2 * kStride>(bytes, earlier_masks...));
}

// Works like select_node_bytes, but ignores the masks of the last kIgnoredCount levels.
template <size_t kIgnoredCount, size_t kStride, typename... Masks>
FORCE_INLINE inline ByteVector select_ancestor_bytes(const uint8_t* bytes,
                                                     [[maybe_unused]] ByteMask last_mask,
                                                     Masks... earlier_masks) {
  if constexpr (kIgnoredCount == 1) {
    return select_node_bytes<kStride>(bytes, earlier_masks...);
  } else {
    return select_ancestor_bytes<kIgnoredCount - 1, kStride>(bytes, earlier_masks...);
  }
}

// Returns `table[index]` for each lane. `table` has 16 bytes.
HWY_INLINE ByteVector look_up_bytes(const uint8_t* table, ByteVector indices) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(ByteTag(), table[hn::GetLane(indices)]);
#else
  return hn::TableLookupBytes(hn::LoadDup128(ByteTag(), table), indices);
#endif
}

// The data that one vector of trees is traversed with.
struct TraversalContext {
  const SimdTopLevels::NodeBlock* node_blocks;
  size_t lane_offset;  // A vector may be narrower than a block.
  const uint8_t* bins;
  bool has_missing_values;
  size_t input_count;
  const SimdTopLevels::DirectionBits* direction_bits;  // This is null without categorical inputs.
};

// This replaces Highway's IfNegativeThenElse, which is wrong for bytes on SSSE3.
HWY_INLINE ByteVector blend_by_top_bit(ByteVector bits, ByteVector if_set, ByteVector if_clear) {
  const hn::RebindToSigned<ByteTag> tag;
  const auto is_set = hn::Lt(hn::BitCast(tag, bits), hn::Zero(tag));
  return hn::IfThenElse(hn::RebindMask(ByteTag(), is_set), if_set, if_clear);
}

// Returns the row's bin for each lane's element of NodeBlock::input_selectors. Adding a vector to
// itself shifts the next flag into the top bit.
FORCE_INLINE inline ByteVector look_up_bins(ByteVector selectors, const TraversalContext& context) {
  const auto low_bits = hn::And(selectors, hn::Set(ByteTag(), 15));
  const auto look_up_in_32 = [&](const uint8_t* bins) HWY_ATTR FORCE_INLINE {
    return blend_by_top_bit(selectors, look_up_bytes(bins + 16, low_bits),
                            look_up_bytes(bins, low_bits));
  };
  const auto shifted = hn::Add(selectors, selectors);
  const auto look_up_in_64 = [&](const uint8_t* bins) HWY_ATTR FORCE_INLINE {
    const ByteVector lower_half = look_up_in_32(bins);
    return context.input_count <= 32
               ? lower_half
               : blend_by_top_bit(shifted, look_up_in_32(bins + 32), lower_half);
  };
  const uint8_t* row_bins = context.bins;
  const ByteVector missing_left_bins = look_up_in_64(row_bins);
  if (!context.has_missing_values) return missing_left_bins;
  return blend_by_top_bit(hn::Add(shifted, shifted),
                          look_up_in_64(row_bins + ThresholdBinMapper::kMaxInputCount),
                          missing_left_bins);
}

// Returns the lanes whose node is a categorical split that sends the row right. `positions` has the
// index of each lane's node within the level.
template <typename... Masks>
FORCE_INLINE inline ByteMask test_direction_bits(const TraversalContext& context,
                                                 ByteVector positions, Masks... right_masks) {
  alignas(16) static constexpr std::array<uint8_t, 16> kBitMasks{1, 2, 4, 8, 16, 32, 64, 128};
  constexpr size_t kFirstHeapIndex = size_t{1} << sizeof...(right_masks);
  const ByteTag tag;
  const uint8_t* bytes = reinterpret_cast<const uint8_t*>(context.direction_bits) +
                         kFirstHeapIndex / 8 * SimdTopLevels::kTreesPerBlock + context.lane_offset;
  const ByteVector heap_indices = hn::Add(positions, hn::Set(tag, kFirstHeapIndex));
  const ByteVector bit = look_up_bytes(kBitMasks.data(), hn::And(heap_indices, hn::Set(tag, 7)));
  if constexpr (kFirstHeapIndex < 8) {
    return hn::TestBit(hn::Load(tag, bytes), bit);
  } else {
    // The last three levels choose the bit within a byte, and the levels above choose the byte.
    return hn::TestBit(
        select_ancestor_bytes<3, SimdTopLevels::kTreesPerBlock>(bytes, right_masks...), bit);
  }
}

// Traverses the remaining levels, and returns each lane's position in the frontier. Calls
// `on_level(depth)` before each level.
template <typename OnLevel, typename... Masks>
FORCE_INLINE inline ByteVector traverse_levels(const TraversalContext& context, OnLevel on_level,
                                               ByteVector positions, Masks... right_masks) {
  constexpr size_t kDepth = sizeof...(right_masks);
  if constexpr (kDepth == SimdTopLevels::kLevelCount) {
    return positions;
  } else {
    on_level(kDepth);
    constexpr size_t kStride = sizeof(SimdTopLevels::NodeBlock);
    const auto* selectors =
        reinterpret_cast<const uint8_t*>(&context.node_blocks[size_t{1} << kDepth]) +
        context.lane_offset;
    const uint8_t* threshold_bins = selectors + SimdTopLevels::kTreesPerBlock;
    const ByteVector bins =
        look_up_bins(select_node_bytes<kStride>(selectors, right_masks...), context);
    auto goes_right = hn::Gt(bins, select_node_bytes<kStride>(threshold_bins, right_masks...));
    if (context.direction_bits != nullptr)
      goes_right = hn::Or(goes_right, test_direction_bits(context, positions, right_masks...));
    // A true lane is -1, so this computes 2 * position + goes_right.
    positions = hn::Sub(hn::Add(positions, positions), hn::VecFromMask(ByteTag(), goes_right));
    return traverse_levels(context, on_level, positions, goes_right, right_masks...);
  }
}

// Sets `merged` to the OR of the direction bits that the row's categories have in one block.
HWY_NOINLINE void merge_direction_bits(const SimdTopLevels& levels, const int32_t* slots,
                                       size_t block_index, SimdTopLevels::DirectionBits& merged) {
  const ByteTag tag;
  const size_t block_count = SimdTopLevels::get_block_count(levels.tree_count);
  auto* destination = reinterpret_cast<uint8_t*>(&merged);
  for (bool is_first = true; const auto& input : levels.categorical_inputs) {
    const auto* source = reinterpret_cast<const uint8_t*>(
        &levels.direction_bits[input.direction_bits_offset + slots[input.slot] * block_count +
                               block_index]);
    const uint8_t* previous = std::exchange(is_first, false) ? source : destination;
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof(merged); i += hn::Lanes(tag)) {
      hn::Store(hn::Or(hn::Load(tag, previous + i), hn::Load(tag, source + i)), tag,
                destination + i);
    }
  }
}

// Calls `visit(first_tree, lane, frontier_position)` for each tree `first_tree + lane`, in order.
//
// The loop is software-pipelined. A floating-point sum is a chain of dependent additions, so the
// visits for one vector are interleaved with the levels of the next vector to hide their latency.
template <typename Visit>
HWY_INLINE void visit_frontier(const SimdTopLevels& levels, const SimdTopLevels::BinnedRow& row,
                               size_t begin_tree, size_t end_tree, Visit visit) {
  const ByteTag tag;
  const size_t lane_count = hn::Lanes(tag);
  alignas(64) std::array<uint8_t, SimdTopLevels::kTreesPerBlock> positions{};
  const auto visit_lanes = [&](size_t first_tree, size_t begin, size_t end) HWY_ATTR FORCE_INLINE {
#pragma GCC unroll 16
    for (size_t lane = begin; lane < end; ++lane) visit(first_tree, lane, positions[lane]);
  };
  SimdTopLevels::DirectionBits direction_bits;
  size_t tree_index = begin_tree;
  for (; tree_index < end_tree; tree_index += lane_count) {
    const auto visit_previous_vector = [&](size_t depth) HWY_ATTR FORCE_INLINE {
      // Without the likelihood attribute, the compiler spills the caller's sum to the stack.
      if (tree_index > begin_tree) [[likely]]
        visit_lanes(tree_index - lane_count, lane_count * depth / SimdTopLevels::kLevelCount,
                    lane_count * (depth + 1) / SimdTopLevels::kLevelCount);
    };
    const size_t block_index = tree_index / SimdTopLevels::kTreesPerBlock;
    const size_t lane_offset = tree_index % SimdTopLevels::kTreesPerBlock;
    const bool has_categories = !levels.categorical_inputs.empty();
    if (has_categories && lane_offset == 0)
      merge_direction_bits(levels, row.slots, block_index, direction_bits);
    const TraversalContext context{&levels.node_blocks[block_index * SimdTopLevels::kFrontierSize],
                                   lane_offset,
                                   row.bins,
                                   row.has_missing_values,
                                   levels.input_count,
                                   has_categories ? &direction_bits : nullptr};
    hn::Store(traverse_levels(context, visit_previous_vector, hn::Zero(tag)), tag,
              positions.data());
  }
  visit_lanes(tree_index - lane_count, 0, end_tree - (tree_index - lane_count));
}

void write_frontier_ids(const SimdTopLevels& levels, const SimdTopLevels::BinnedRow& row,
                        uint32_t* frontier_ids) {
  visit_frontier(levels, row, 0, levels.tree_count,
                 [&](size_t first_tree, size_t lane, size_t position) HWY_ATTR {
                   frontier_ids[first_tree + lane] = static_cast<uint32_t>(
                       (first_tree + lane) * SimdTopLevels::kFrontierSize + position);
                 });
}

double sum_frontier_outputs(const SimdTopLevels& levels, const SimdTopLevels::BinnedRow& row,
                            const double* leaf_outputs, size_t begin_tree, size_t end_tree) {
  using TreeOutputs = std::array<double, SimdTopLevels::kFrontierSize>;
  double sum = 0;
  visit_frontier(levels, row, begin_tree, end_tree,
                 [&](size_t first_tree, size_t lane, size_t position) HWY_ATTR {
                   sum += reinterpret_cast<const TreeOutputs*>(
                       leaf_outputs + first_tree * SimdTopLevels::kFrontierSize)[lane][position];
                 });
  return sum;
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {
namespace {

struct CategoricalSplit {
  const PredictorNode* node;
  size_t lane;
  size_t heap_index;
  // This is the element of direction_bits for ordinal 0, in the split's input and block.
  SimdTopLevels::DirectionBits* direction_bits;
};

// Sets the direction bits of the `splits` of one block, and leaves `splits` empty. It processes a
// few categories at a time, so that their bits stay in the CPU cache.
void fill_direction_bits(std::vector<CategoricalSplit>& splits,
                         std::span<const uint32_t> ordinal_counts,
                         std::span<const uint8_t> category_bitsets, size_t block_count) {
  constexpr size_t kTileSize = 32;
  for (size_t begin = 0; !splits.empty(); begin += kTileSize) {
    check_for_interrupts();
    std::erase_if(splits, [&](const CategoricalSplit& split) {
      return begin >= ordinal_counts[split.node->get_input_index()];
    });
    for (const CategoricalSplit split : splits) {
      const size_t end =
          std::min<size_t>(begin + kTileSize, ordinal_counts[split.node->get_input_index()]);
      const uint8_t* bitset = &category_bitsets[split.node->operand];
      for (size_t ordinal = begin; ordinal < end; ++ordinal) {
        split.direction_bits[ordinal * block_count][split.heap_index / 8][split.lane] |=
            get_category_direction(bitset, ordinal) << split.heap_index % 8;
      }
    }
  }
}

// Returns the element of NodeBlock::input_selectors for a threshold split.
uint8_t encode_input_selector(const PredictorNode& split) {
  const uint32_t input = split.get_input_index();
  return input % 16 | (input / 16 % 2) << 7 | (input / 32) << 6 | (split.slot % 2) << 5;
}

}  // namespace

HWY_EXPORT(write_frontier_ids);
HWY_EXPORT(sum_frontier_outputs);

void SimdTopLevels::find_frontier_ids(const BinnedRow& row, uint32_t* frontier_ids) const {
  HWY_DYNAMIC_DISPATCH(write_frontier_ids)(*this, row, frontier_ids);
}

double SimdTopLevels::sum_leaf_outputs(const BinnedRow& row, const double* leaf_outputs,
                                       size_t begin_tree, size_t end_tree) const {
  return HWY_DYNAMIC_DISPATCH(sum_frontier_outputs)(*this, row, leaf_outputs, begin_tree, end_tree);
}

// All trees advance level by level, so that the limited bins go to the splits nearest the roots.
std::vector<SimdTopLevels::PaddedTree> SimdTopLevels::pad_trees(
    std::span<const PredictorNode> nodes, std::span<const uint32_t> roots,
    const std::function<bool(const PredictorNode&)>& try_add_split) {
  std::vector<PaddedTree> padded_trees(roots.size());
  for (size_t i = 0; i < roots.size(); ++i) padded_trees[i][1] = roots[i];
  for (size_t heap_index = 1; heap_index < kFrontierSize; ++heap_index) {
    check_for_interrupts();
    for (PaddedTree& tree : padded_trees) {
      const uint32_t node_index = tree[heap_index];
      const PredictorNode& node = nodes[node_index];
      const bool is_split = node.left_child != node_index && try_add_split(node);
      tree[2 * heap_index] = is_split ? node.left_child : node_index;
      tree[2 * heap_index + 1] = is_split ? node.left_child + 1 : node_index;
    }
  }
  return padded_trees;
}

SimdTopLevels::SimdTopLevels(std::span<const PredictorNode> nodes,
                             std::span<const PaddedTree> padded_trees,
                             const ThresholdBinMapper& bin_mapper,
                             std::span<const uint32_t> ordinal_counts,
                             std::span<const uint8_t> category_bitsets)
    : tree_count(padded_trees.size()),
      input_count(bin_mapper.input_count()),
      node_blocks(get_block_count(tree_count) * kFrontierSize) {
  const size_t block_count = get_block_count(tree_count);
  std::vector<size_t> offset_by_input;
  size_t offset = 0;
  for (size_t input = 0; input < ordinal_counts.size(); ++input) {
    offset_by_input.push_back(offset);
    if (ordinal_counts[input] > 0) categorical_inputs.push_back({2 * input, offset});
    offset += ordinal_counts[input] * block_count;
  }
  direction_bits.resize(offset);

  std::vector<CategoricalSplit> categorical_splits;
  for (size_t tree_index = 0; tree_index < tree_count; ++tree_index) {
    check_for_interrupts();
    const PaddedTree& tree = padded_trees[tree_index];
    const size_t block_index = tree_index / kTreesPerBlock;
    const size_t lane = tree_index % kTreesPerBlock;
    for (size_t heap_index = 1; heap_index < kFrontierSize; ++heap_index) {
      const bool is_padding = tree[2 * heap_index] == tree[heap_index];
      if (is_padding) continue;
      const PredictorNode& split = nodes[tree[heap_index]];
      NodeBlock& block = node_blocks[block_index * kFrontierSize + heap_index];
      if (split.is_categorical()) {
        block.threshold_bins[lane] = UINT8_MAX;
        categorical_splits.push_back(
            {&split, lane, heap_index,
             &direction_bits[offset_by_input[split.get_input_index()] + block_index]});
      } else {
        block.input_selectors[lane] = encode_input_selector(split);
        block.threshold_bins[lane] = bin_mapper.find_threshold_bin(split);
      }
    }
    if (lane + 1 == kTreesPerBlock || tree_index + 1 == tree_count)
      fill_direction_bits(categorical_splits, ordinal_counts, category_bitsets, block_count);
  }
}

}  // namespace dtree
#endif
