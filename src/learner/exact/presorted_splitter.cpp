#include "learner/exact/presorted_splitter.h"

#include <algorithm>
#include <cmath>

namespace dtree::exact {

std::span<const GainBounds> PresortedSplitter::compute_gain_bounds(const SplitContext& context,
                                                                   PresortedNode node) {
  const size_t feature_count = context.training_set.features.size();
  const std::span<GainBounds> bounds(reserve_scratch(gain_bounds_, feature_count), feature_count);
  const bool can_estimate = context.quantizer.is_unweighted_scalar() && node.range.size() > 2;
  // This far exceeds the rounding error of sqrt(proxy gain), both here and in the exact scan.
  const double max_error = can_estimate ? 1e-9 * prepare_estimates(context, node) : 0;
  for (size_t i = 0; i < feature_count; ++i) {
    const std::span<const PresortedRows::Item> items = node.rows->get_sorted_items(i, node.range);
    if (items.empty()) {
      bounds[i] = {0, -HUGE_VAL};
    } else if (!can_estimate) {
      bounds[i] = {0, HUGE_VAL};
    } else {
      const double square_root = std::sqrt(compute_max_proxy_gain(items));
      const double lower = std::max(0.0, square_root - max_error);
      const double upper = square_root + max_error;
      bounds[i] = {context.calculator.convert_proxy_gain(lower * lower),
                   context.calculator.convert_proxy_gain(upper * upper)};
    }
  }
  return bounds;
}

double PresortedSplitter::prepare_estimates(const SplitContext& context, PresortedNode node) {
  const int64_t row_count = node.range.size();
  const double mean =
      static_cast<double>(context.node_sums[kTargetSum]) / static_cast<double>(row_count);
  double* centered_targets = reserve_scratch(centered_targets_, node.rows->size());
  double max_abs_target = 0;
  for (const PresortedRows::Item item : node.rows->get_unsorted_items(node.range)) {
    const auto target =
        static_cast<double>(context.quantizer.quantize_target(node.rows->get_row_index(item), 1));
    centered_targets[item] = target - mean;
    max_abs_target = std::max(max_abs_target, std::abs(target));
  }
  double* size_factors = reserve_scratch(size_factors_, node.rows->size());
  size_factors[0] = 0;
  for (int64_t left_count = 1; left_count < row_count; ++left_count) {
    size_factors[left_count] = context.is_leaf_size_allowed(left_count)
                                   ? 1 / static_cast<double>(left_count * (row_count - left_count))
                                   : 0;
  }
  return max_abs_target;
}

double PresortedSplitter::compute_max_proxy_gain(std::span<const PresortedRows::Item> items) const {
  const double* centered_targets = centered_targets_.data();
  const double* size_factors = size_factors_.data();
  // The arguments describe the rows that are on the left before the first item.
  const auto scan_items = [&](double left_sum, size_t initial_count) {
    double max_gain = 0;
    for (size_t i = 1; i < items.size(); ++i) {
      left_sum += centered_targets[PresortedRows::get_local_index(items[i - 1])];
      // No threshold lies between equal values, so the mask selects size_factors[0], which is 0.
      const size_t mask =
          -static_cast<size_t>(!PresortedRows::has_same_value(items[i - 1], items[i]));
      max_gain = std::max(max_gain, left_sum * left_sum * size_factors[(initial_count + i) & mask]);
    }
    return max_gain;
  };
  // The missing rows sort last, so the first scan has them on the right.
  const double max_gain = scan_items(0, 0);
  double missing_sum = 0;
  size_t missing_count = 0;
  for (; PresortedRows::is_missing(items.back()); items = items.first(items.size() - 1)) {
    missing_sum += centered_targets[PresortedRows::get_local_index(items.back())];
    ++missing_count;
  }
  return missing_count == 0 ? max_gain : std::max(max_gain, scan_items(missing_sum, missing_count));
}

void PresortedSplitter::search_feature(const SplitContext& context, PresortedNode node,
                                       uint32_t feature_index, double gain_lower_bound,
                                       SplitInfo& best) {
  std::span<const PresortedRows::Item> items =
      node.rows->get_sorted_items(feature_index, node.range);
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    Sums<is_multiclass> missing_sums;
    std::fill_n(missing_sums.data(), context.quantizer.sum_count<is_multiclass>(), 0);
    for (; PresortedRows::is_missing(items.back()); items = items.first(items.size() - 1)) {
      context.quantizer.add_row<is_multiclass>(missing_sums.data(),
                                               node.rows->get_row_index(items.back()));
    }
    const std::span<SortEntry> entries(reserve_scratch(entries_, node.rows->size()), items.size());
    std::ranges::transform(items, entries.begin(), [&](PresortedRows::Item item) {
      return node.rows->make_sort_entry(item);
    });
    scanner_.scan_node(context, feature_index, entries, missing_sums.data(), gain_lower_bound,
                       best);
  });
}

}  // namespace dtree::exact
