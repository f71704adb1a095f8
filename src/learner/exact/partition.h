// The row indices of a growing tree, ordered so that the rows of each node are contiguous.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "learner/exact/split_info.h"

namespace dtree::exact {

// The positions [begin, end) of a DataPartition.
struct RowRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
};

struct PartitionResult {
  uint32_t left_row_count = 0;
  // For a numeric feature, the stored threshold is the midpoint of these two keys.
  Key max_left_key = kMinKey;
  Key min_right_key = kMaxKey;
  bool has_right_key = false;  // False if only missing values go right.
};

// Different threads may partition disjoint ranges concurrently.
class DataPartition {
 public:
  // `row_indices` must be ascending.
  DataPartition(const TrainingSet& set, TrackedVector<RowIndex> row_indices,
                ThreadPool& thread_pool);

  uint32_t size() const { return static_cast<uint32_t>(row_indices_.size()); }
  std::span<const RowIndex> get_row_indices(RowRange range) const {
    return {row_indices_.data() + range.begin, range.size()};
  }

  // Moves the rows that go left to the front of `range`. The partition is stable, so the rows of
  // each child are still read in ascending memory order.
  PartitionResult partition_rows(RowRange range, const SplitInfo& split);

  // Restores the ascending order after a subtree was discarded. The order affects only memory
  // locality, so a short range is left as it is.
  void sort_row_indices(RowRange range);

 private:
  // Moves the left rows to the front of `range`, and the right rows to the front of the same range
  // of right_rows_.
  PartitionResult partition_chunk(RowRange range, const SplitInfo& split,
                                  const uint8_t* group_goes_left);

  const TrainingSet& set_;
  ThreadPool& thread_pool_;
  TrackedVector<RowIndex> row_indices_;
  TrackedVector<RowIndex> right_rows_;
  // Each thread has one flag per category group. All flags are zero between calls.
  std::vector<TrackedVector<uint8_t>> group_masks_;
};

}  // namespace dtree::exact
