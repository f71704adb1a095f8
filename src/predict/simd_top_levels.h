// Traverses the top six levels of many trees at once, with one tree in each byte lane of a vector.
//
// Layout. Each tree is padded to a complete binary tree, whose nodes have heap indices: the root is
// 1, and the children of h are 2h and 2h + 1. Indices 1 to 63 are splits. Indices 64 to 127 are the
// frontier, where a traversal ends. Trees are stored in blocks of 64, as a structure of arrays: for
// each heap index, a NodeBlock has one byte per tree for the input and one for the threshold bin.
//
// Padding. A path ends early at a leaf, at a threshold split that has no bin, or at a split on a
// categorical input that the compiler excluded. That node is repeated at all heap indices below it,
// so the direction taken there does not matter.
//
// Traversal. No step needs a gather instruction. At each level:
//   1. The masks of the earlier levels select each lane's node, by blending the level's NodeBlocks.
//   2. A byte shuffle looks up the row's bin for each lane's input.
//   3. Comparing the bins with the threshold bins gives this level's mask of lanes that go right.
//
// For example, with three trees and a row whose inputs x and y have the bins 5 and 1:
//
//                              tree 0    tree 1    tree 2
//   heap index 1               x <= 7    y <= 0    x <= 2
//   goes right                 no        yes       yes
//   heap index 2               y <= 0    x <= 9    y <= 4
//   heap index 3               x <= 8    x <= 6    y <= 0
//   blended by the first mask  y <= 0    x <= 6    y <= 0
//   goes right                 yes       no        yes
//   next heap index            5         6         7
//
// Categorical splits are evaluated in advance. Each category has DirectionBits for each block, with
// a bit set for every split that sends it right. A row ORs together the bits of its categories. The
// threshold bin of such a split is 255, so that the comparison never sends a row right.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "predict/quantizer.h"

namespace dtree {

// The data members are public so that the kernels of each instruction set can read them.
struct SimdTopLevels {
  static constexpr size_t kLevelCount = 6;
  static constexpr size_t kFrontierSize = size_t{1} << kLevelCount;
  static constexpr size_t kTreesPerBlock = 64;

  // Maps the heap indices of one tree to indices of PredictorNodes.
  using PaddedTree = std::array<uint32_t, 2 * kFrontierSize>;

  // The nodes at one heap index, in the trees of one block.
  struct alignas(64) NodeBlock {
    // Bits 0 to 3 are the low bits of the input index, which a 16-byte shuffle uses. Bit 7 is the
    // input's bit 4, and bit 6 is its bit 5. Bit 5 selects the missing-right bin. A blend tests the
    // top bit of a byte, so the flags are in order of how often they are needed.
    std::array<uint8_t, kTreesPerBlock> input_selectors;
    std::array<uint8_t, kTreesPerBlock> threshold_bins;
  };

  // Bit h % 8 of element [h / 8][lane] is set if heap index h of that lane's tree goes right.
  struct alignas(64) DirectionBits
      : std::array<std::array<uint8_t, kTreesPerBlock>, kFrontierSize / 8> {};

  struct CategoricalInput {
    size_t slot;
    size_t direction_bits_offset;
  };

  struct BinnedRow {
    const uint8_t* bins;
    bool has_missing_values;
    const int32_t* slots;
  };

  // Pads the trees that start at `roots`. A path ends at a split for which `try_add_split` returns
  // false.
  static std::vector<PaddedTree> pad_trees(
      std::span<const PredictorNode> nodes, std::span<const uint32_t> roots,
      const std::function<bool(const PredictorNode&)>& try_add_split);

  // `bin_mapper` must have all its thresholds already. `ordinal_counts` has the number of ordinals
  // of each categorical input that the padded trees may split on, and 0 for other inputs.
  SimdTopLevels(std::span<const PredictorNode> nodes, std::span<const PaddedTree> padded_trees,
                const ThresholdBinMapper& bin_mapper, std::span<const uint32_t> ordinal_counts,
                std::span<const uint8_t> category_bitsets);

  // Writes the frontier id that `row` reaches in each tree. A frontier id is
  // `tree_index * kFrontierSize + heap_index - kFrontierSize`.
  void find_frontier_ids(const BinnedRow& row, uint32_t* frontier_ids) const;
  // Returns the sum, in tree order, of `leaf_outputs[frontier id]` over the trees from `begin_tree`
  // to before `end_tree`. `begin_tree` must be a multiple of kTreesPerBlock.
  double sum_leaf_outputs(const BinnedRow& row, const double* leaf_outputs, size_t begin_tree,
                          size_t end_tree) const;

  static size_t get_block_count(size_t total_tree_count) {
    return (total_tree_count + kTreesPerBlock - 1) / kTreesPerBlock;
  }
  size_t get_memory_size() const {
    return node_blocks.size() * sizeof(NodeBlock) + direction_bits.size() * sizeof(DirectionBits);
  }

  size_t tree_count;
  size_t input_count;
  std::vector<NodeBlock> node_blocks;  // The order is by block, and then by heap index.
  std::vector<CategoricalInput> categorical_inputs;
  std::vector<DirectionBits> direction_bits;  // The order is by input, ordinal and then block.
};

}  // namespace dtree
