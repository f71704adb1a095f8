// Narrows a row's values for a compiled ensemble, in two stages. Both are exact: the outcome of
// `value <= threshold` is preserved for every threshold of the model.
//
//   64-bit key  --KeyQuantizer-->  32-bit ordinal  --ThresholdBinMapper-->  8-bit bin
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "data/key.h"
#include "predict/predictor_node.h"

namespace dtree {

// Maps the keys of one ordered feature to ordinals, usually without a search.
//
// The range from the first threshold's key to the last threshold's key + 2 is divided into at most
// 2^29 buckets of equal width, and a key outside that range is clamped to it. A value's ordinal is
// twice its bucket index. The odd ordinals are used in one of two ways:
//
//   - If each bucket is a single key, they stand for the points halfway between two integers. With
//     the thresholds 10 and 20.5, which become 0 and 21, the values 5, 20, 20.3, 21 and 100 become
//     0, 20, 21, 22 and 24.
//   - Otherwise, a value in the same bucket as a threshold is compared with it, and gets the odd
//     ordinal if it is above.
//
// Wide buckets are not exact if two thresholds share one, or if the feature is an integer. The
// ordinal is then the number of thresholds below the value, found by binary search.
class KeyQuantizer {
 public:
  KeyQuantizer() = default;
  // `thresholds` must be ascending and distinct, and must not include kInfiniteThreshold.
  KeyQuantizer(std::vector<Threshold> thresholds, ColumnType type);

  int32_t quantize_value(FeatureValue value) const {
    if (uses_binary_search_) [[unlikely]]
      return count_thresholds_below(value);
    const uint32_t bucket = get_bucket_index(value.key);
    if (bucket_shift_ > 0 && threshold_bucket_filter_[bucket % kFilterBitCount]) [[unlikely]]
      return quantize_near_threshold(value);
    return static_cast<int32_t>(2 * bucket) - static_cast<int32_t>(value.is_at_most_key_minus_half);
  }
  // Returns the largest ordinal of a value that is <= `threshold`.
  int32_t quantize_threshold(Threshold threshold) const;

  size_t get_memory_size() const {
    return sizeof(*this) + thresholds_.size() * sizeof(Threshold) +
           threshold_bucket_filter_.size() / 8;
  }

 private:
  static constexpr int kBucketIndexBits = 29;
  static constexpr size_t kFilterBitCount = 8192;

  uint32_t get_bucket_index(Key key) const {
    return static_cast<uint32_t>(get_key_offset(std::min(std::max(key, min_key_), max_key_)) >>
                                 bucket_shift_);
  }
  uint64_t get_key_offset(Key key) const {
    return static_cast<uint64_t>(key) - static_cast<uint64_t>(min_key_);
  }
  int32_t count_thresholds_below(FeatureValue value) const;
  int32_t quantize_near_threshold(FeatureValue value) const;

  Key min_key_ = 0;
  Key max_key_ = 0;
  int bucket_shift_ = 0;  // A bucket has 2^bucket_shift_ keys.
  bool uses_binary_search_ = false;
  std::vector<Threshold> thresholds_;
  // This is a Bloom filter, with one hash function, of the buckets that contain a threshold.
  std::vector<bool> threshold_bucket_filter_;
};

// Maps a row's ordinals to one-byte bins, for up to 64 inputs with up to 255 thresholds each.
//
// A bin is the number of the input's thresholds that are below the ordinal. With the thresholds 3,
// 8 and 20, the ordinals 3, 4, 8 and 21 have the bins 0, 1, 1 and 3, and `ordinal <= 8` becomes
// `bin <= 1`.
//
// A row has kBinArraySize bins: those of the inputs' missing-left slots, and then those of their
// missing-right slots. The halves differ only for a missing value, which has bin 0 in the first
// half and the input's highest bin in the second.
//
// The search has two levels and no branches. An input's sorted thresholds form 16 groups of 16.
// Comparing with each group's maximum, for several inputs in one vector, finds the group. Counting
// within that group then finds the bin.
class ThresholdBinMapper {
 public:
  static constexpr size_t kMaxInputCount = 64;
  static constexpr size_t kMaxThresholdCount = 255;
  static constexpr size_t kBinArraySize = 2 * kMaxInputCount;
  static constexpr size_t kGroupSize = 16;

  // The thresholds of one input in ascending order, padded with INT32_MAX.
  struct alignas(64) SortedThresholds : std::array<int32_t, kGroupSize * kGroupSize> {};
  // The last threshold of one group, for each input.
  struct alignas(64) GroupMaxima : std::array<int32_t, kMaxInputCount> {};

  // Inputs after the first kMaxInputCount get no bins.
  explicit ThresholdBinMapper(size_t input_count);

  // Returns the index of the bin of `slot` in a row's bin array.
  static uint8_t get_bin_array_index(uint32_t slot) { return slot / 2 + slot % 2 * kMaxInputCount; }

  // Registers the threshold of `split`. Returns false if that would exceed one of the two limits.
  bool try_add_threshold(const PredictorNode& split);
  // Returns the largest bin that goes left at `split`. Adding a threshold invalidates the result.
  uint8_t find_threshold_bin(const PredictorNode& split) const;

  // Writes a row's `bins`, and returns true if the row has a missing value. `slots` must have at
  // least 2 * kMaxInputCount elements.
  bool compute_bins(const int32_t* slots, uint8_t* bins) const;

  size_t input_count() const { return thresholds_.size(); }
  size_t get_memory_size() const {
    return input_count() * sizeof(SortedThresholds) + group_maxima_.size() * sizeof(GroupMaxima);
  }

 private:
  std::vector<SortedThresholds> thresholds_;
  std::vector<uint8_t> threshold_counts_;
  std::vector<GroupMaxima> group_maxima_;  // This covers the groups that some input has filled.
};

}  // namespace dtree
