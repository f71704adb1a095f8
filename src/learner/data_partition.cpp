#include "learner/data_partition.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/data_partition.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Lists the positions of the set bits of each 8-bit lane mask. Highway's Compress() is slower,
// because it copies such a table on every call.
constexpr auto kSetBitPositions = [] {
  std::array<std::array<uint32_t, 8>, 256> positions{};
  for (uint32_t lane_mask = 0; lane_mask < positions.size(); ++lane_mask) {
    for (uint32_t bits = lane_mask, i = 0; bits != 0; bits &= bits - 1) {
      positions[lane_mask][i++] = std::countr_zero(bits);
    }
  }
  return positions;
}();

template <typename RowBins>
size_t partition_with_reader(RowBins row_bins, const BinMask& mask,
                             std::span<const uint32_t> row_indices, uint32_t* left,
                             uint32_t* right) {
  const hn::CappedTag<uint32_t, kPartitionPadding> tag;
  constexpr size_t kLaneCount = hn::MaxLanes(tag);
  constexpr size_t kBlockRowCount = 256;
  size_t left_count = 0;
  size_t position = 0;
  while (hn::Lanes(tag) == kLaneCount && position + kLaneCount <= row_indices.size()) {
    // The bins of a whole block are read first, so that their cache misses overlap.
    std::array<uint32_t, kBlockRowCount / kLaneCount> lane_masks;
    const size_t vector_count =
        std::min(kBlockRowCount, row_indices.size() - position) / kLaneCount;
    for (size_t i = 0; i < vector_count; ++i) {
      uint32_t lane_mask = 0;
#pragma GCC unroll 8
      for (size_t lane = kLaneCount; lane > 0; --lane) {
        lane_mask =
            2 * lane_mask + mask[row_bins[row_indices[position + i * kLaneCount + lane - 1]]];
      }
      lane_masks[i] = lane_mask;
    }
    for (size_t i = 0; i < vector_count; ++i, position += kLaneCount) {
      const auto rows = hn::LoadU(tag, &row_indices[position]);
      const auto store_lanes = [&](uint32_t lane_mask, uint32_t* output) HWY_ATTR {
        const auto lanes = hn::SetTableIndices(tag, kSetBitPositions[lane_mask].data());
        hn::StoreU(hn::TableLookupLanes(rows, lanes), tag, output);
      };
      const uint32_t left_mask = lane_masks[i];
      if (right != nullptr) {
        store_lanes(left_mask ^ ((1U << kLaneCount) - 1), right + position - left_count);
      }
      store_lanes(left_mask, left + left_count);
      left_count += std::popcount(left_mask);
    }
  }
  for (; position < row_indices.size(); ++position) {
    const uint32_t row = row_indices[position];
    left[left_count] = row;
    if (right != nullptr) right[position - left_count] = row;
    left_count += mask[row_bins[row]];
  }
  return left_count;
}

size_t partition_by_bin_mask(BinReader row_bins, const BinMask& mask,
                             std::span<const uint32_t> row_indices, uint32_t* left,
                             uint32_t* right) {
  return row_bins.stride == 1 ? partition_with_reader(row_bins.data, mask, row_indices, left, right)
                              : partition_with_reader(row_bins, mask, row_indices, left, right);
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(partition_by_bin_mask);

size_t partition_by_bin_mask(BinReader row_bins, const BinMask& mask,
                             std::span<const uint32_t> row_indices, uint32_t* left,
                             uint32_t* right) {
  return HWY_DYNAMIC_DISPATCH(partition_by_bin_mask)(row_bins, mask, row_indices, left, right);
}

}  // namespace dtree
#endif
