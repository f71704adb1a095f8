// Finds the best threshold of the numeric features of a node that has PresortedRows.
//
// The search has two phases. compute_gain_bounds() estimates the maximum quadratic gain of every
// feature with a branch-free floating-point scan, and widens the estimate by its rounding error
// into an interval. search_feature() then repeats the scan with exact integer sums, only for the
// features whose interval reaches the best gain.
#pragma once

#include "learner/exact/presorted_rows.h"
#include "learner/exact/threshold_scanner.h"

namespace dtree::exact {

struct PresortedNode {
  const PresortedRows* rows = nullptr;  // Null if the rows of the node are not presorted.
  RowRange range;
};

// An interval that contains the maximum quadratic gain over a feature's splits. `upper` is infinite
// if there is no estimate, and negative if the feature has no threshold.
struct GainBounds {
  double lower;
  double upper;
};

// Holds the scratch buffers of one thread.
class PresortedSplitter {
 public:
  // Returns one interval per feature, valid until the next call. Estimates exist only for
  // unweighted rows in the scalar layout.
  std::span<const GainBounds> compute_gain_bounds(const SplitContext& context, PresortedNode node);

  // The scan may skip thresholds whose quadratic gain is below `gain_lower_bound`.
  void search_feature(const SplitContext& context, PresortedNode node, uint32_t feature_index,
                      double gain_lower_bound, SplitInfo& best);

 private:
  // Fills centered_targets_ and size_factors_. Returns the maximum absolute quantized target, to
  // which the rounding errors are proportional.
  double prepare_estimates(const SplitContext& context, PresortedNode node);
  double compute_max_proxy_gain(std::span<const PresortedRows::Item> items) const;

  TrackedVector<GainBounds> gain_bounds_;
  // Indexed by local index: the row's quantized target minus the mean of the node.
  TrackedVector<double> centered_targets_;
  // Indexed by left row count: 1 / (left_count * right_count), or 0 if the split is not allowed.
  TrackedVector<double> size_factors_;
  TrackedVector<SortEntry> entries_;
  ThresholdScanner scanner_;
};

}  // namespace dtree::exact
