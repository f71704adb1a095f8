#include "learner/exact/threshold_scanner.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace dtree::exact {
namespace {

template <bool kMulticlass>
void initialize_left_sums(const SplitContext& context, const SortedRange& range, bool missing_left,
                          int64_t* left_sums) {
  std::copy_n(range.preceding_sums, context.quantizer.sum_count<kMulticlass>(), left_sums);
  if (missing_left) context.quantizer.add_sums<kMulticlass>(left_sums, range.missing_sums);
}

// Evaluates the threshold that follows range.entries[entry_index].
template <bool kMulticlass>
void evaluate_threshold(const SplitContext& context, const SortedRange& range, size_t entry_index,
                        const int64_t* left_sums, bool missing_left, SplitInfo& best) {
  const SplitId id{range.feature_index,
                   range.preceding_sums[kRowCount] + static_cast<int64_t>(entry_index) + 1,
                   missing_left};
  const double quadratic_gain = context.calculator.compute_quadratic_gain<kMulticlass>(left_sums);
  if (!context.update_best_split(best, left_sums, quadratic_gain, id)) return;
  const char* row = context.training_set.rows.row(get_entry_index(range.entries[entry_index]));
  best.max_left_key = context.training_set.features[range.feature_index].field.get_key(row);
  best.has_missing = range.missing_sums[kRowCount] > 0;
}

// Handles squared error and two-class Gini, with a few multiplications per row.
void scan_scalar_sums(const SplitContext& context, const SortedRange& range, bool missing_left,
                      SplitInfo& best) {
  const TargetQuantizer& quantizer = context.quantizer;
  const GainCalculator& calculator = context.calculator;
  ScalarSums initial_sums;
  initialize_left_sums<false>(context, range, missing_left, initial_sums.data());
  int64_t weight_sum = initial_sums[kWeightSum];
  int64_t target_sum = initial_sums[kTargetSum];
  double min_gain = std::max(best.get_gain_cutoff(), range.gain_lower_bound * kGainTolerance);
  const std::span<const SortEntry> entries = range.entries;
  for (size_t i = 0; i + 1 < entries.size(); ++i) {
    const RowIndex row = get_entry_index(entries[i]);
    const int64_t row_weight = quantizer.quantize_weight(row);
    weight_sum += row_weight;
    target_sum += quantizer.quantize_target(row, row_weight);
    if (!calculator.is_quadratic_gain_at_least(weight_sum, target_sum, min_gain)) [[likely]]
      continue;
    if (has_same_key(entries[i], entries[i + 1])) continue;
    const ScalarSums left_sums{initial_sums[kRowCount] + static_cast<int64_t>(i) + 1, weight_sum,
                               target_sum, 0};
    evaluate_threshold<false>(context, range, i, left_sums.data(), missing_left, best);
    min_gain = std::max(min_gain, best.get_gain_cutoff());
  }
}

double compute_x_log_x(int64_t x) {
  static const auto kTable = [] {
    std::array<double, 4096> table{};
    for (size_t i = 1; i < table.size(); ++i) {
      table[i] = static_cast<double>(i) * std::log(static_cast<double>(i));
    }
    return table;
  }();
  if (x < std::ssize(kTable)) return kTable[x];
  return static_cast<double>(x) * std::log(static_cast<double>(x));
}

// Tracks the purity of a set of rows with total weight w and class weights w_k:
//
//   Gini      sum(w_k^2) / w                    = w - w * impurity
//   entropy   sum(w_k * log(w_k)) - w * log(w)  = -w * impurity
//
// The gain of a split is the purity of both children minus that of the node. Unlike the formulas
// of model/criterion.h, this form is updated in constant time per row for any number of classes.
template <bool kMulticlass>
class PurityAccumulator {
 public:
  PurityAccumulator(const SplitContext& context, const int64_t* sums)
      : quantizer_(context.quantizer),
        is_entropy_(context.calculator.is_entropy()),
        weight_(sums[kWeightSum]) {
    for (size_t k = 0; k < quantizer_.class_count(); ++k) {
      class_weights_[k] = quantizer_.get_class_weight(sums, k);
      term_sum_ += compute_term(class_weights_[k]);
    }
  }

  // Replaces the set with the other rows of the node.
  void complement_rows(const int64_t* node_sums) {
    weight_ = node_sums[kWeightSum] - weight_;
    term_sum_ = 0;
    for (size_t k = 0; k < quantizer_.class_count(); ++k) {
      class_weights_[k] = quantizer_.get_class_weight(node_sums, k) - class_weights_[k];
      term_sum_ += compute_term(class_weights_[k]);
    }
  }

  void add_row(RowIndex row) {
    const int64_t row_weight = quantizer_.quantize_weight(row);
    int64_t& class_weight = class_weights_[quantizer_.get_class_index(row)];
    term_sum_ += compute_term(class_weight + row_weight) - compute_term(class_weight);
    class_weight += row_weight;
    weight_ += row_weight;
  }

  double compute_purity() const {
    return is_entropy_ ? term_sum_ - compute_term(weight_)
                       : term_sum_ / static_cast<double>(weight_);
  }

 private:
  double compute_term(int64_t weight) const {
    return is_entropy_ ? compute_x_log_x(weight)
                       : static_cast<double>(weight) * static_cast<double>(weight);
  }

  const TargetQuantizer& quantizer_;
  const bool is_entropy_;
  int64_t weight_;
  double term_sum_ = 0;
  Sums<kMulticlass> class_weights_;  // Indexed by class, without the offset of the sum layout.
};

}  // namespace

void ThresholdScanner::scan_range(const SplitContext& context, const SortedRange& range,
                                  SplitInfo& best) {
  if (range.entries.empty() || has_same_key(range.entries.front(), range.entries.back())) return;
  for (const bool missing_left : {false, true}) {
    if (missing_left && range.missing_sums[kRowCount] == 0) break;
    if (context.quantizer.is_multiclass()) {
      scan_class_weights<true>(context, range, missing_left, best);
    } else if (context.calculator.is_entropy()) {
      scan_class_weights<false>(context, range, missing_left, best);
    } else {
      scan_scalar_sums(context, range, missing_left, best);
    }
  }
}

void ThresholdScanner::scan_node(const SplitContext& context, uint32_t feature_index,
                                 std::span<const SortEntry> entries, const int64_t* missing_sums,
                                 double gain_lower_bound, SplitInfo& best) {
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    if (missing_sums[kRowCount] == 0) return;
    Sums<is_multiclass> left_sums;
    std::copy_n(context.node_sums, context.quantizer.sum_count<is_multiclass>(), left_sums.data());
    context.quantizer.subtract_sums<is_multiclass>(left_sums.data(), missing_sums);
    const double quadratic_gain =
        context.calculator.compute_quadratic_gain<is_multiclass>(left_sums.data());
    if (context.update_best_split(best, left_sums.data(), quadratic_gain,
                                  {feature_index, left_sums[kRowCount], false})) {
      best.max_left_key = kMaxKey;
      best.has_missing = true;
    }
  });
  static constexpr Sums<true> kZeroSums{};
  scan_range(context, {feature_index, entries, kZeroSums.data(), missing_sums, gain_lower_bound},
             best);
}

// Handles entropy and multiclass Gini in three passes. The first two estimate the purity of the
// left and the right child at every threshold. The third computes the gain where the estimate is
// near the maximum. The estimates never select the split, because their rounding errors depend on
// the processor and on the order of rows with equal keys.
template <bool kMulticlass>
void ThresholdScanner::scan_class_weights(const SplitContext& context, const SortedRange& range,
                                          bool missing_left, SplitInfo& best) {
  const TargetQuantizer& quantizer = context.quantizer;
  const std::span<const SortEntry> entries = range.entries;
  const size_t threshold_count = entries.size() - 1;
  double* purities = reserve_scratch(purities_, threshold_count);

  Sums<kMulticlass> left_sums;
  initialize_left_sums<kMulticlass>(context, range, missing_left, left_sums.data());
  PurityAccumulator<kMulticlass> child(context, left_sums.data());
  for (size_t i = 0; i <= threshold_count; ++i) {
    poll_interrupts(i + 1);
    child.add_row(get_entry_index(entries[i]));
    if (i < threshold_count) purities[i] = child.compute_purity();
  }

  // The right child is built backwards by adding rows. Removing rows would leave a small child with
  // the rounding error of a large one.
  child.complement_rows(context.node_sums);
  double max_purity = -HUGE_VAL;
  for (size_t i = threshold_count; i-- > 0;) {
    poll_interrupts(i + 1);
    child.add_row(get_entry_index(entries[i + 1]));
    const bool is_allowed =
        !has_same_key(entries[i], entries[i + 1]) &&
        context.is_leaf_size_allowed(left_sums[kRowCount] + static_cast<int64_t>(i) + 1);
    purities[i] = is_allowed ? purities[i] + child.compute_purity() : -HUGE_VAL;
    max_purity = std::max(max_purity, purities[i]);
  }

  const double max_rounding_error = static_cast<double>(context.node_sums[kWeightSum]) *
                                    static_cast<double>(threshold_count + quantizer.class_count()) *
                                    (context.calculator.is_entropy() ? 1e-13 : 1e-15);
  const double node_purity =
      PurityAccumulator<kMulticlass>(context, context.node_sums).compute_purity();
  const double min_gain =
      std::max(best.get_gain_cutoff(), (max_purity - node_purity) * kGainTolerance);
  const double min_purity = node_purity + min_gain - max_rounding_error;
  if (max_purity < min_purity) return;
  for (size_t i = 0; i < threshold_count; ++i) {
    poll_interrupts(i + 1);
    quantizer.add_row<kMulticlass>(left_sums.data(), get_entry_index(entries[i]));
    if (purities[i] >= min_purity) {
      evaluate_threshold<kMulticlass>(context, range, i, left_sums.data(), missing_left, best);
    }
  }
}

}  // namespace dtree::exact
