// Finds the best threshold of a numeric feature, which here means any feature with ordered values.
//
// Without a histogram, search_all_rows() sorts the rows of the node and evaluates every threshold.
//
// With a histogram, a branch-and-bound search finds the same split and sorts only a few rows:
//   1. search_bin_boundaries() evaluates the thresholds between bins, and computes for each bin an
//      upper bound on the gain of the thresholds inside it (see gain_bounds.h). It reads no rows,
//      and runs for all features first, so that the best gain is high before phase 2 starts.
//   2. search_inside_bins() collects the rows of the candidate bins, which are the bins whose upper
//      bound reaches the best gain.
//   3. If those bins hold many rows, as they do when the signal is weak, it divides each into up to
//      32 sub-bins, repeats phase 1 on those, and keeps only the rows of the candidate sub-bins.
//   4. It sorts the remaining rows and evaluates their thresholds, one bin at a time.
//
// For example, let four bins have the upper bounds 37, 103, 115 and 20, and let the best boundary
// of any feature gain 85. Only the rows of bins 1 and 2 are sorted. Bin 1 is scanned with the sums
// of bin 0 as its initial left sums. If a split of another feature had gained 110, only bin 2 would
// be scanned.
//
// A bin is skipped only if its bound is below the best gain, so the choice of bins affects the
// running time but never the result.
#pragma once

#include <cstdint>

#include "common/memory.h"
#include "data/key_sorter.h"
#include "learner/exact/binned_dataset.h"
#include "learner/exact/split_info.h"
#include "learner/exact/threshold_scanner.h"

namespace dtree::exact {

// The part of a node's histogram that belongs to one feature.
struct FeatureHistogram {
  const FeatureBins& bins;
  const int64_t* sums;  // One array of sums per bin, followed by the sums of the missing rows.
  // Each bin has an upper bound, or -infinity if no allowed threshold inside it can be the best.
  double* gain_bounds;
};

// Runs phase 1: updates `best`, fills histogram.gain_bounds and returns their maximum.
double search_bin_boundaries(const SplitContext& context, const FeatureHistogram& histogram,
                             SplitInfo& best);

// Holds the scratch buffers of one thread.
class NumericSplitter {
 public:
  void search_all_rows(const SplitContext& context, uint32_t feature_index, SplitInfo& best);

  // Runs phases 2 to 4, after search_bin_boundaries() has filled histogram.gain_bounds.
  void search_inside_bins(const SplitContext& context, const ExactBinnedDataset& dataset,
                          const FeatureHistogram& histogram, SplitInfo& best);

 private:
  template <bool kMulticlass>
  void search_all_rows(const SplitContext& context, uint32_t feature_index, SplitInfo& best);

  // In both functions, `row_indices` are the rows of the candidate bins.
  void search_sub_bins(const SplitContext& context, const FeatureHistogram& histogram,
                       const uint8_t* row_bins, const uint8_t* row_sub_bins,
                       std::span<RowIndex> row_indices, SplitInfo& best);
  void scan_candidate_bins(const SplitContext& context, const FeatureHistogram& histogram,
                           std::span<const uint8_t> is_candidate,
                           std::span<const RowIndex> row_indices, SplitInfo& best);

  // These hold the refined histogram of phase 3.
  FeatureBins refined_bins_;
  TrackedVector<int64_t> refined_sums_;
  TrackedVector<double> refined_gain_bounds_;

  TrackedVector<uint32_t> class_counts_;
  TrackedVector<Key> keys_;
  TrackedVector<RowIndex> row_indices_;
  KeySorter sorter_;
  ThresholdScanner scanner_;
};

}  // namespace dtree::exact
