// The types that describe a split of the histogram learner.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "dataset/binned_dataset.h"
#include "learner/histogram/gradient_discretizer.h"

namespace dtree {

// A bitset of bin indices. Unlike std::bitset, it is ordered and exposes its words.
struct BinSet {
  std::array<uint64_t, kBinIndexCount / 64> words{};

  // Returns the set of the bins in [0, end).
  static BinSet make_prefix(int64_t end) {
    BinSet set;
    for (uint64_t& word : set.words) {
      word = end >= 64 ? UINT64_MAX : (uint64_t{1} << std::max<int64_t>(end, 0)) - 1;
      end -= 64;
    }
    return set;
  }

  bool contains(size_t bin) const { return (words[bin / 64] >> bin % 64 & 1) != 0; }
  void insert(size_t bin) { words[bin / 64] |= uint64_t{1} << bin % 64; }
  void flip() {
    for (uint64_t& word : words) word = ~word;
  }

  auto operator<=>(const BinSet&) const = default;
};

// A split of a list of bins that sends the first `left_bin_count` of them left.
struct BinSplit {
  double gain = -1;  // This is negative if the list has no valid split.
  size_t left_bin_count = 0;
};

// The best split of a node. `gain` and `left_sums` are in the node's fixed-point units, except for
// a gain from a MulticlassSplitter.
struct SplitInfo {
  double gain = -1;  // This is negative if the node has no valid split.
  uint32_t column_index = 0;
  uint32_t threshold_bin = 0;  // In a numeric column, this is the last bin that goes left.
  BinSet left_bins;            // This never contains BinnedFeature::infrequent_bin.
  HistogramBin left_sums{};
};

// The interval that monotone constraints allow for the leaf values of a subtree.
struct LeafValueBounds {
  double lower = -HUGE_VAL;
  double upper = HUGE_VAL;
};

// Keeps the leaf values of the two subtrees of a monotone split on opposite sides of `boundary`.
inline void set_children_bounds(int monotone_direction, double boundary, LeafValueBounds& left,
                                LeafValueBounds& right) {
  if (monotone_direction > 0) left.upper = right.lower = boundary;
  if (monotone_direction < 0) left.lower = right.upper = boundary;
}

}  // namespace dtree
