#include "learner/histogram/splitter.h"

#include "data/key.h"
#include "data/key_sorter.h"
#include "learner/cardinality_penalty.h"
#include "learner/data_partition.h"
#include "learner/subset_search.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/histogram/splitter.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Returns the first valid prefix of `bins` with the highest proxy gain,
//   (G_left H_right - G_right H_left)^2 / (H_left H_right),  where each H includes l2.
// The gain is an increasing function of the proxy, which loses no precision if the gradients have a
// large mean. `min_left_bin_count` is 1 or 2. No floating-point operations are fused or reordered,
// so every instruction set gives the same result.
BinSplit find_best_proxy_gain(const HistogramSplitContext& context, const HistogramBin* histogram,
                              std::span<const uint8_t> bins, size_t min_left_bin_count) {
  constexpr size_t kMaxLaneCount = 8;
  const hn::CappedTag<double, kMaxLaneCount> double_tag;
  const hn::RebindToSigned<decltype(double_tag)> int_tag;
  alignas(64) std::array<int64_t, kBinIndexCount + kMaxLaneCount> cumulative_gradients;
  alignas(64) std::array<int64_t, kBinIndexCount + kMaxLaneCount> cumulative_hessian_counts;
  alignas(64) std::array<double, kBinIndexCount + kMaxLaneCount> proxy_gains;
  HistogramBin sums{0, 0};
  for (size_t i = 0; i < bins.size(); ++i) {
    sums = sums + histogram[bins[i]];
    cumulative_gradients[i] = sums.gradient;
    cumulative_hessian_counts[i] = sums.packed_hessian_count;
  }
  // A row count of zero makes a prefix invalid, which excludes the padding and a prefix shorter
  // than `min_left_bin_count`.
  std::fill_n(&cumulative_gradients[bins.size()], kMaxLaneCount, 0);
  std::fill_n(&cumulative_hessian_counts[bins.size()], kMaxLaneCount, 0);
  if (min_left_bin_count > 1) cumulative_hessian_counts[0] = 0;

  const int row_count_bits = context.row_count_bits;
  const auto row_count_mask = hn::Set(int_tag, (int64_t{1} << row_count_bits) - 1);
  const auto max_invalid_count = hn::Set(int_tag, context.min_leaf_rows - 1);
  const auto node_gradient = hn::Set(int_tag, context.node_sums.gradient);
  const auto node_packed = hn::Set(int_tag, context.node_sums.packed_hessian_count);
  const auto l2 = hn::Set(double_tag, context.l2);
  const auto invalid_gain = hn::Set(double_tag, -1);
  auto max_gain = invalid_gain;
  for (size_t i = 0; i < bins.size(); i += hn::Lanes(double_tag)) {
    const auto left_packed = hn::Load(int_tag, &cumulative_hessian_counts[i]);
    const auto right_packed = hn::Sub(node_packed, left_packed);
    const auto left_gradient = hn::Load(int_tag, &cumulative_gradients[i]);
    const auto right_gradient = hn::Sub(node_gradient, left_gradient);
    const auto left_hessian =
        hn::Add(hn::ConvertTo(double_tag, hn::ShiftRightSame(left_packed, row_count_bits)), l2);
    const auto right_hessian =
        hn::Add(hn::ConvertTo(double_tag, hn::ShiftRightSame(right_packed, row_count_bits)), l2);
    const auto difference =
        hn::Sub(hn::Mul(hn::ConvertTo(double_tag, left_gradient), right_hessian),
                hn::Mul(hn::ConvertTo(double_tag, right_gradient), left_hessian));
    const auto min_row_count =
        hn::Min(hn::And(left_packed, row_count_mask), hn::And(right_packed, row_count_mask));
    const auto is_valid = hn::RebindMask(double_tag, hn::Gt(min_row_count, max_invalid_count));
    const auto proxy_gain = hn::IfThenElse(
        is_valid, hn::Div(hn::Mul(difference, difference), hn::Mul(left_hessian, right_hessian)),
        invalid_gain);
    hn::Store(proxy_gain, double_tag, &proxy_gains[i]);
    max_gain = hn::Max(max_gain, proxy_gain);
  }
  max_gain = hn::MaxOfLanes(double_tag, max_gain);
  for (size_t i = 0;; i += hn::Lanes(double_tag)) {
    const intptr_t lane =
        hn::FindFirstTrue(double_tag, hn::Eq(hn::Load(double_tag, &proxy_gains[i]), max_gain));
    if (lane >= 0) return {hn::GetLane(max_gain), i + lane + 1};
  }
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(find_best_proxy_gain);

bool HistogramSplitter::search_column(uint32_t column_index, const BinnedFeature& column,
                                      const HistogramBin* histogram,
                                      std::span<const uint8_t> bins) {
  const bool is_categorical = column.kind == BinnedFeature::Kind::kCategorical;
  if (is_categorical) bins = sort_bins_by_leaf_value(histogram, bins);
  if (bins.size() < 2) return false;
  BinSplit split = find_best_bin(column, histogram, bins);
  if (is_categorical) {
    split = search_all_subsets(column, histogram, bins.size(), split);
  } else if (!histogram[column.missing_bin()].is_empty()) {
    reordered_bins_[0] = bins.back();
    std::copy(bins.begin(), bins.end() - 1, &reordered_bins_[1]);
    const std::span<const uint8_t> missing_first_bins(reordered_bins_.data(), bins.size());
    // The first scan has already tried the split that separates only the missing values.
    const BinSplit missing_left_split = find_best_bin(column, histogram, missing_first_bins, 2);
    if (missing_left_split.gain > split.gain) {
      split = missing_left_split;
      bins = missing_first_bins;
    }
  }
  if (split.gain < 0) return false;

  // The penalty leaves at least 1% of the gain, so that a small node still prefers a subset to no
  // split.
  const double gain = is_categorical
                          ? apply_cardinality_penalty(split.gain, bins.size(), null_gain_,
                                                      /*penalty_factor=*/1, split.gain / 100)
                          : split.gain;
  if (gain <= best_split_.gain) return true;
  best_split_ = {gain, column_index, 0, {}, {0, 0}};
  for (const uint8_t bin : bins.first(split.left_bin_count))
    best_split_.left_sums = best_split_.left_sums + histogram[bin];
  is_categorical ? record_subset_split(column, histogram, bins, split.left_bin_count)
                 : record_threshold_split(column, histogram, bins, split.left_bin_count);
  return true;
}

// Returns the best split that sends a prefix of `bins` left.
BinSplit HistogramSplitter::find_best_bin(const BinnedFeature& column,
                                          const HistogramBin* histogram,
                                          std::span<const uint8_t> bins,
                                          size_t min_left_bin_count) const {
  if (multiclass_splitter_ != nullptr)
    return multiclass_splitter_->find_best_bin(bins, min_left_bin_count, context_.min_leaf_rows);
  if (column.monotone_direction != 0 || context_.bounds.lower > -HUGE_VAL ||
      context_.bounds.upper < HUGE_VAL) {
    return find_best_constrained_bin(column.monotone_direction, histogram, bins,
                                     min_left_bin_count);
  }
  const auto [proxy_gain, left_bin_count] =
      HWY_DYNAMIC_DISPATCH(find_best_proxy_gain)(context_, histogram, bins, min_left_bin_count);
  if (proxy_gain < 0) return {proxy_gain, left_bin_count};
  const auto gradient = static_cast<double>(context_.node_sums.gradient);
  const double hessian = context_.get_regularized_hessian(context_.node_sums);
  const double gain =
      (proxy_gain - gradient * gradient * context_.l2 / hessian) / (hessian + context_.l2);
  return {std::max(0.0, gain), left_bin_count};
}

// This is the scalar scan for monotone constraints, under which the leaf values are clamped.
BinSplit HistogramSplitter::find_best_constrained_bin(int monotone_direction,
                                                      const HistogramBin* histogram,
                                                      std::span<const uint8_t> bins,
                                                      size_t min_left_bin_count) const {
  const double node_reduction = compute_loss_reduction(context_.node_sums);
  HistogramBin left_sums{0, 0};
  BinSplit best_prefix;
  for (size_t left_bin_count = 1; left_bin_count < bins.size(); ++left_bin_count) {
    left_sums = left_sums + histogram[bins[left_bin_count - 1]];
    if (left_bin_count < min_left_bin_count || !context_.is_valid_child(left_sums)) continue;
    const HistogramBin right_sums = context_.node_sums - left_sums;
    const double value_increase =
        context_.compute_leaf_value(right_sums) - context_.compute_leaf_value(left_sums);
    const double gain =
        compute_loss_reduction(left_sums) + compute_loss_reduction(right_sums) - node_reduction;
    if (monotone_direction * value_increase >= 0 && gain > std::max(0.0, best_prefix.gain))
      best_prefix = {gain, left_bin_count};
  }
  return best_prefix;
}

// Returns twice the second-order decrease of the loss if the rows in `sums` form one leaf.
double HistogramSplitter::compute_loss_reduction(const HistogramBin& sums) const {
  const double value = context_.compute_leaf_value(sums);
  const double hessian = context_.get_regularized_hessian(sums);
  return -value * (2 * static_cast<double>(sums.gradient) + hessian * value);
}

// Returns the non-empty ones of `bins`, stored in reordered_bins_. The low byte of each sort key is
// replaced by the bin index, which breaks ties and avoids a separate payload.
std::span<const uint8_t> HistogramSplitter::sort_bins_by_leaf_value(const HistogramBin* histogram,
                                                                    std::span<const uint8_t> bins) {
  std::array<Key, kBinIndexCount> keys;
  size_t bin_count = 0;
  for (const uint8_t bin : bins) {
    if (histogram[bin].is_empty()) continue;
    const Key key = encode_float_key(context_.compute_newton_step(histogram[bin]));
    keys[bin_count++] = (key & ~Key{0xFF}) | bin;
  }
  bin_count <= kMaxSmallArraySize ? sort_small_array(keys.data(), bin_count)
                                  : std::sort(keys.data(), keys.data() + bin_count);
  for (size_t i = 0; i < bin_count; ++i) reordered_bins_[i] = static_cast<uint8_t>(keys[i]);
  return {reordered_bins_.data(), bin_count};
}

// `best_prefix` is the best valid prefix of the `bin_count` bins in reordered_bins_. If
// min_leaf_rows forbids a better prefix, the best valid subset need not be a prefix. Returns the
// better of the two, and permutes reordered_bins_ so that the result is a prefix.
BinSplit HistogramSplitter::search_all_subsets(const BinnedFeature& column,
                                               const HistogramBin* histogram, size_t bin_count,
                                               BinSplit best_prefix) {
  if (bin_count < 3) return best_prefix;
  const bool is_every_prefix_valid =
      context_.is_valid_child(histogram[reordered_bins_[0]]) &&
      context_.is_valid_child(histogram[reordered_bins_[bin_count - 1]]);
  if (is_every_prefix_valid ||
      !can_enumerate_subsets(bin_count, !histogram[column.missing_bin()].is_empty())) {
    return best_prefix;
  }
  HistogramSplitContext relaxed_context = context_;
  relaxed_context.min_leaf_rows = 1;
  const double gain_upper_bound =
      HistogramSplitter(relaxed_context, 0, multiclass_splitter_)
          .find_best_bin(column, histogram, {reordered_bins_.data(), bin_count})
          .gain;
  if (gain_upper_bound <= std::max(best_prefix.gain, best_split_.gain)) return best_prefix;

  std::array<uint8_t, kBinIndexCount> subset_first_bins = reordered_bins_;
  const std::span<uint8_t> bins(subset_first_bins.data(), bin_count);
  HistogramBin left_sums{0, 0};
  double max_reduction = -HUGE_VAL;
  find_best_subset(bins, [&](uint8_t bin, bool is_added) {
    left_sums = is_added ? left_sums + histogram[bin] : left_sums - histogram[bin];
    if (!context_.is_valid_child(left_sums)) return false;
    const double reduction =
        compute_loss_reduction(left_sums) + compute_loss_reduction(context_.node_sums - left_sums);
    return reduction > std::exchange(max_reduction, std::max(max_reduction, reduction));
  });
  const BinSplit best_subset = find_best_bin(column, histogram, bins);
  if (best_subset.gain <= best_prefix.gain) return best_prefix;
  reordered_bins_ = subset_first_bins;
  return best_subset;
}

// Puts the threshold in the middle of the empty bins between the two children. If a numeric column
// has no missing values in the node, its missing bin goes to the larger child.
void HistogramSplitter::record_threshold_split(const BinnedFeature& column,
                                               const HistogramBin* histogram,
                                               std::span<const uint8_t> bins,
                                               size_t left_bin_count) {
  const uint32_t missing_bin = column.missing_bin();
  const uint32_t last_left_bin = bins[left_bin_count - 1];
  size_t right_index = left_bin_count;
  while (histogram[bins[right_index]].is_empty()) ++right_index;
  const uint32_t first_right_bin = bins[right_index];
  best_split_.threshold_bin =
      first_right_bin == missing_bin ? missing_bin - 1 : (last_left_bin + first_right_bin - 1) / 2;
  best_split_.left_bins = BinSet::make_prefix(best_split_.threshold_bin + 1);
  if (column.kind == BinnedFeature::Kind::kNumeric) {
    if (histogram[missing_bin].is_empty() ? is_left_child_larger() : bins[0] == missing_bin)
      best_split_.left_bins.insert(missing_bin);
  } else if (best_split_.left_bins.contains(column.infrequent_bin)) {
    // The stored tree always sends infrequent categories right, so the children are swapped.
    best_split_.left_bins.flip();
    best_split_.left_sums = context_.node_sums - best_split_.left_sums;
  }
}

// Categories that do not occur in the node go right. The right child is therefore the one with the
// infrequent categories if the node has any, and otherwise the larger one.
void HistogramSplitter::record_subset_split(const BinnedFeature& column,
                                            const HistogramBin* histogram,
                                            std::span<const uint8_t> bins, size_t left_bin_count) {
  const size_t infrequent_index = std::ranges::find(bins, column.infrequent_bin) - bins.begin();
  const bool swaps_children =
      infrequent_index < bins.size() ? infrequent_index < left_bin_count : is_left_child_larger();
  if (swaps_children) best_split_.left_sums = context_.node_sums - best_split_.left_sums;
  for (const uint8_t bin :
       swaps_children ? bins.subspan(left_bin_count) : bins.first(left_bin_count))
    best_split_.left_bins.insert(bin);
  if (histogram[column.missing_bin()].is_empty() && is_left_child_larger())
    best_split_.left_bins.insert(column.missing_bin());
}

bool HistogramSplitter::is_left_child_larger() const {
  return 2 * best_split_.left_sums.get_row_count(context_.row_count_bits) >
         context_.node_sums.get_row_count(context_.row_count_bits);
}

}  // namespace dtree
#endif
