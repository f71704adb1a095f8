// Evaluates every threshold between rows that are sorted by a numeric feature.
#pragma once

#include <cstdint>
#include <span>

#include "common/memory.h"
#include "data/key_sorter.h"
#include "learner/exact/split_info.h"

namespace dtree::exact {

// The rows of a node whose keys lie in one interval, in ascending order of key.
struct SortedRange {
  uint32_t feature_index;
  std::span<const SortEntry> entries;  // The index of an entry is a row index.
  const int64_t* preceding_sums;       // The sums of the node's rows with smaller keys.
  const int64_t* missing_sums;         // The sums of the node's rows with a missing value.
  double gain_lower_bound = 0;         // Some split in the range has at least this quadratic gain.
};

class ThresholdScanner {
 public:
  // Evaluates a threshold between each two distinct keys, with the missing rows on either side.
  void scan_range(const SplitContext& context, const SortedRange& range, SplitInfo& best);

  // Like scan_range(), where `entries` are all non-missing rows of the node. It also evaluates the
  // split between missing and non-missing rows.
  void scan_node(const SplitContext& context, uint32_t feature_index,
                 std::span<const SortEntry> entries, const int64_t* missing_sums,
                 double gain_lower_bound, SplitInfo& best);

 private:
  template <bool kMulticlass>
  void scan_class_weights(const SplitContext& context, const SortedRange& range, bool missing_left,
                          SplitInfo& best);

  TrackedVector<double> purities_;  // Indexed by threshold. See PurityAccumulator.
};

}  // namespace dtree::exact
