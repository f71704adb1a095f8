// The best split of a node so far, and the inputs that all splitters share.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "learner/exact/gain_bounds.h"

namespace dtree::exact {

// A gain is multiplied by this before a bound is compared with it, to allow for rounding errors.
constexpr double kGainTolerance = 1 - 1e-9;

// Keeps 36 bits of the mantissa, so that equal gains from different computations tie.
inline double round_gain(double gain) {
  return std::bit_cast<double>((std::bit_cast<uint64_t>(gain) + 0x8000) & ~uint64_t{0xFFFF});
}

// Identifies a candidate split of a node. Among equal gains the smallest id wins, so the result
// does not depend on the order in which features and thresholds are searched.
struct SplitId {
  uint32_t feature_index = 0;  // An index into TrainingSet::features.
  // For a numeric feature, the number of non-missing rows on the left. For a categorical feature,
  // the sequence number of the subset.
  int64_t position = 0;
  bool missing_left = false;

  auto operator<=>(const SplitId&) const = default;
};

// Locates a split among the bins of its feature, so that most rows can be partitioned by bin index.
struct SplitBins {
  const uint8_t* row_bins = nullptr;  // The bin of each row, or null if the split is not located.
  uint32_t lower_bin = 0;             // The bin that contains the threshold.
  uint32_t upper_bin = 0;             // The next non-empty bin, or else the last bin.
  uint32_t missing_bin = 0;
  // If both bins hold a single key, these are the keys below and above the threshold, and no row's
  // value has to be read. They are equal if only missing values go right.
  std::optional<std::pair<Key, Key>> adjacent_keys{};
};

struct SplitInfo {
  double gain = -1;  // In quantized units, after round_gain(). It is negative if there is no split.
  SplitId id;
  bool has_missing = false;  // True if the feature is missing in some row of the node.
  Key max_left_key = 0;      // For a numeric feature, keys up to this one go left.
  // For a categorical feature, the groups that go left, unsorted. It never lists the group of
  // infrequent categories or that of missing values.
  TrackedVector<uint32_t> left_groups;
  SplitBins bins;

  bool is_valid() const { return gain >= 0; }

  // A candidate whose upper bound is below this value cannot replace this split.
  double get_gain_cutoff() const { return gain * kGainTolerance; }

  bool is_worse_than(double other_gain, const SplitId& other_id) const {
    return other_gain > gain || (other_gain == gain && other_id < id);
  }
};

// The node whose best split is being searched.
struct SplitContext {
  const TrainingSet& training_set;
  std::span<const RowIndex> row_indices;
  const TargetQuantizer& quantizer;
  const int64_t* node_sums;
  const GainCalculator& calculator;
  int64_t min_leaf_rows;
  double cardinality_penalty_factor;
  ThreadPool& thread_pool;

  bool is_leaf_size_allowed(int64_t left_row_count) const {
    return left_row_count >= min_leaf_rows &&
           node_sums[kRowCount] - left_row_count >= min_leaf_rows;
  }

  // If the candidate is allowed and better than `best`, sets best.gain and best.id and returns
  // true. The caller must then set the other fields of `best`.
  bool update_best_split(SplitInfo& best, const int64_t* left_sums, double quadratic_gain,
                         const SplitId& id) const {
    if (quadratic_gain < best.get_gain_cutoff() || !is_leaf_size_allowed(left_sums[kRowCount])) {
      return false;
    }
    const double gain = round_gain(calculator.compute_gain(left_sums, quadratic_gain));
    if (!best.is_worse_than(gain, id)) return false;
    best.gain = gain;
    best.id = id;
    return true;
  }
};

}  // namespace dtree::exact
