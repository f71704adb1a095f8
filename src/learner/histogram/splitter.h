// Finds the best split of a node from the histograms of its columns.
//
// Every search is a scan that sends a prefix of a list of bins left. Only the list differs:
// - A numeric or target-encoded column is scanned in bin order, which sends missing values right.
//   If the node has missing values, a second scan moves their bin to the front of the list.
// - A categorical column is scanned in the order of the bins' leaf values. If `min_leaf_rows`
//   forbids the best prefix and there are few categories, all subsets are searched as well.
//
// With G and H for the sums of the gradients and the hessians, the gain of a split is
//   G_left^2 / (H_left + l2) + G_right^2 / (H_right + l2) - G^2 / (H + l2).
#pragma once

#include <array>
#include <span>

#include "learner/histogram/multiclass_splitter.h"
#include "learner/histogram/split_info.h"

namespace dtree {

// The node that is being split. All values are in its fixed-point units.
struct HistogramSplitContext {
  HistogramBin node_sums;
  int row_count_bits;  // See GradientDiscretizer.
  int64_t min_leaf_rows;
  double l2;
  LeafValueBounds bounds;

  double get_regularized_hessian(const HistogramBin& sums) const {
    return static_cast<double>(sums.get_hessian(row_count_bits)) + l2;
  }
  double compute_newton_step(const HistogramBin& sums) const {
    return -static_cast<double>(sums.gradient) / get_regularized_hessian(sums);
  }
  double compute_leaf_value(const HistogramBin& sums) const {
    return std::clamp(compute_newton_step(sums), bounds.lower, bounds.upper);
  }
  // Returns true if a child with `child_sums` and its sibling both have at least `min_leaf_rows`
  // rows.
  bool is_valid_child(const HistogramBin& child_sums) const {
    return std::min(child_sums.get_row_count(row_count_bits),
                    (node_sums - child_sums).get_row_count(row_count_bits)) >= min_leaf_rows;
  }
};

class HistogramSplitter {
 public:
  // `null_gain` is the expected gain of a random split of the node. If `multiclass_splitter` is not
  // null, it computes the gains, and the histograms only order the categories and count the rows.
  HistogramSplitter(const HistogramSplitContext& context, double null_gain,
                    MulticlassSplitter* multiclass_splitter)
      : context_(context), null_gain_(null_gain), multiclass_splitter_(multiclass_splitter) {}

  // Updates best_split() if `column` has a better split. `bins` must be ascending, and include
  // every non-empty bin of `histogram`. Returns false if the column has no valid split.
  bool search_column(uint32_t column_index, const BinnedFeature& column,
                     const HistogramBin* histogram, std::span<const uint8_t> bins);

  const SplitInfo& best_split() const { return best_split_; }

 private:
  BinSplit find_best_bin(const BinnedFeature& column, const HistogramBin* histogram,
                         std::span<const uint8_t> bins, size_t min_left_bin_count = 1) const;
  BinSplit find_best_constrained_bin(int monotone_direction, const HistogramBin* histogram,
                                     std::span<const uint8_t> bins,
                                     size_t min_left_bin_count) const;
  double compute_loss_reduction(const HistogramBin& sums) const;
  std::span<const uint8_t> sort_bins_by_leaf_value(const HistogramBin* histogram,
                                                   std::span<const uint8_t> bins);
  BinSplit search_all_subsets(const BinnedFeature& column, const HistogramBin* histogram,
                              size_t bin_count, BinSplit best_prefix);
  void record_threshold_split(const BinnedFeature& column, const HistogramBin* histogram,
                              std::span<const uint8_t> bins, size_t left_bin_count);
  void record_subset_split(const BinnedFeature& column, const HistogramBin* histogram,
                           std::span<const uint8_t> bins, size_t left_bin_count);
  bool is_left_child_larger() const;

  const HistogramSplitContext context_;
  const double null_gain_;
  MulticlassSplitter* const multiclass_splitter_;

  SplitInfo best_split_;
  std::array<uint8_t, kBinIndexCount> reordered_bins_;
};

}  // namespace dtree
