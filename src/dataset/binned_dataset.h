// The training set as ensembles read it: shuffled into a canonical order, and binned.
//
// The order depends on the values of the rows and on the seed, but not on the order in which the
// rows arrived. Sums and random draws are therefore reproducible, and any range of consecutive rows
// is a random sample.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/binned_matrix.h"

namespace dtree {

// The index of a row in a BinnedDataset. A RowIndex is its index in the TrainingSet instead.
using SampleIndex = uint32_t;

// The number of values of a one-byte bin index.
constexpr size_t kBinIndexCount = 256;

// One column of bin indices. A categorical feature may have several: see target_encoder.h.
struct BinnedFeature {
  enum class Kind : uint8_t {
    kNumeric,        // Bins are ranges of values, and are split by a threshold.
    kCategorical,    // Bins are category groups (see UsedFeature), and are split into two subsets.
    kTargetEncoded,  // Bins are ranges of a category's mean target, and are split by a threshold.
  };

  // Missing values have an additional bin after the others, except in a target-encoded column,
  // which treats them as a category.
  uint32_t missing_bin() const { return bin_count; }

  Kind kind = Kind::kNumeric;
  uint32_t feature_index = 0;     // This is an index into TrainingSet::features.
  uint32_t bin_count = 0;         // This excludes the missing bin.
  uint32_t histogram_offset = 0;  // This is the index of bin 0 in a histogram of all columns.
  // This is the bin of infrequent and unseen categories, if there is one.
  uint32_t infrequent_bin = UINT32_MAX;
  int monotone_direction = 0;            // This is 1 for increasing, -1 for decreasing, or 0.
  const uint8_t* bin_indices = nullptr;  // This is indexed by SampleIndex.
  // In a numeric column, thresholds[i] separates bin i from bin i + 1.
  std::vector<Threshold> thresholds{};

  // In a target-encoded column, this maps each category group to the bin by which the stored model
  // routes it. The last entry is for missing values.
  TrackedVector<uint8_t> group_to_bin{};
  // In a target-encoded column, this holds each row's entry of `group_to_bin`.
  const uint8_t* stored_bin_indices = nullptr;
};

class BinnedDataset {
 public:
  BinnedDataset(const TrainingSet& set, const TrainingConfig& config, ThreadPool& thread_pool);

  size_t row_count() const { return source_rows.size(); }
  const BinnedMatrix& matrix() const { return matrix_; }
  double get_weight(SampleIndex row) const { return weights.empty() ? 1 : weights[row]; }

  // Returns the first of `rows` that has the maximum weight.
  SampleIndex find_max_weight_row(std::span<const SampleIndex> rows) const;
  TrackedVector<RowIndex> get_source_rows(std::span<const SampleIndex> rows) const;

  const TrainingSet& training_set;
  // These are the columns of matrix(): one per feature, except for features with over kMaxBins
  // category groups.
  std::vector<BinnedFeature> columns;

  // This maps each SampleIndex to its RowIndex.
  const TrackedVector<RowIndex> source_rows;
  // These are indexed by SampleIndex. Each is empty if its counterpart in TrainingSet is empty.
  TrackedVector<uint16_t> labels;
  TrackedVector<double> targets;
  TrackedVector<double> weights;  // The weights are normalized to a mean of 1.

 private:
  void build_matrix(ThreadPool& thread_pool);

  BinnedMatrix matrix_;
};

}  // namespace dtree
