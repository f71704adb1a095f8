// The bins of the exact learner, and the bin index of every value.
//
// The bins only speed up the search. Their boundaries come from a sample and therefore depend on
// the order of the rows, but the search looks inside every bin that could hold a better split.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "dataset/binned_matrix.h"

namespace dtree::exact {

// A bin of a numeric feature is an interval of keys. A bin of a categorical feature is one category
// group (see UsedFeature).
struct FeatureBins {
  static constexpr int kSubBinBits = 5;

  uint32_t feature_index = 0;     // An index into TrainingSet::features.
  uint32_t histogram_offset = 0;  // The position of bin 0 among the bins of all features.
  uint32_t bin_count = 0;         // Missing values have one more bin, whose index is `bin_count`.
  TrackedVector<Key> max_keys;    // The inclusive upper bound of each bin of a numeric feature.
  Key min_key = 0;

  bool is_numeric() const { return !max_keys.empty(); }
  Key get_min_key(uint32_t bin) const { return bin == 0 ? min_key : max_keys[bin - 1] + 1; }
  bool has_single_key(uint32_t bin) const { return max_keys[bin] == get_min_key(bin); }
  uint64_t get_key_span(uint32_t bin) const {
    return static_cast<uint64_t>(max_keys[bin]) - static_cast<uint64_t>(get_min_key(bin));
  }

  // A key's sub-bin is (key - get_min_key(bin)) >> shift, which is below 2^kSubBinBits.
  int get_sub_bin_shift(uint32_t bin) const {
    return std::max(0, static_cast<int>(std::bit_width(get_key_span(bin))) - kSubBinBits);
  }
};

class ExactBinnedDataset {
 public:
  // Creates a column for each feature, except those with more than kMaxBins category groups. A
  // small training set gets no columns.
  ExactBinnedDataset(const TrainingSet& set, ThreadPool& thread_pool);

  const std::vector<FeatureBins>& columns() const { return columns_; }
  std::optional<size_t> find_column(size_t feature_index) const {
    return column_indices_[feature_index];
  }
  size_t numeric_column_count() const { return numeric_column_count_; }
  // This includes the bins for missing values.
  size_t total_bin_count() const { return total_bin_count_; }

  const uint8_t* get_row(RowIndex row) const { return matrix_.get_row(row); }
  const uint8_t* get_column(size_t column_index) const { return matrix_.get_column(column_index); }

  // Returns the sub-bin of each row in a numeric column, or null if the caller should sort its
  // `row_count` rows instead. Computing sub-bins takes a pass over all rows, so it is done once the
  // requests for the column add up to a quarter of the training set. This function is thread-safe.
  const uint8_t* request_sub_bins(size_t column_index, size_t row_count,
                                  ThreadPool& thread_pool) const;

 private:
  struct SubBinCache {
    std::atomic<size_t> requested_row_count{0};
    std::atomic<bool> is_started{false};
    std::atomic<bool> is_ready{false};
    TrackedVector<uint8_t> row_sub_bins;
  };

  const TrainingSet& set_;
  std::vector<FeatureBins> columns_;
  std::vector<std::optional<size_t>> column_indices_;  // Indexed by feature.
  size_t numeric_column_count_ = 0;
  size_t total_bin_count_ = 0;
  BinnedMatrix matrix_;
  mutable std::vector<SubBinCache> sub_bin_caches_;  // Indexed by column.
};

}  // namespace dtree::exact
