// Branch-free stable partitions of row indices, which both tree learners use to split a node.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dataset/binned_matrix.h"

namespace dtree {

// Writes the indices for which goes_left(index) is true to `left` and the others to `right`, and
// returns the left count. Both outputs need capacity for all indices, because each index is written
// to both and only one position advances.
template <typename GoesLeft>
uint32_t stable_partition_indices(std::span<const uint32_t> indices, uint32_t* left,
                                  uint32_t* right, GoesLeft goes_left) {
  size_t left_count = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    const uint32_t index = left[left_count] = right[i - left_count] = indices[i];
    left_count += static_cast<size_t>(goes_left(index));
  }
  return static_cast<uint32_t>(left_count);
}

// This overload moves the left indices to the front of `indices`.
template <typename GoesLeft>
uint32_t stable_partition_indices(std::span<uint32_t> indices, uint32_t* right,
                                  GoesLeft goes_left) {
  return stable_partition_indices(indices, indices.data(), right, goes_left);
}

// Holds 1 for each bin that goes left, and 0 for the others.
using BinMask = std::array<uint8_t, 256>;

constexpr size_t kPartitionPadding = 8;

// A vectorized stable_partition_indices() for the predicate mask[row_bins[row]]. Each output needs
// capacity for all rows, or for kPartitionPadding more rows than it receives. `left` may be
// row_indices.data(), and `right` may be null.
size_t partition_by_bin_mask(BinReader row_bins, const BinMask& mask,
                             std::span<const uint32_t> row_indices, uint32_t* left,
                             uint32_t* right);

}  // namespace dtree
