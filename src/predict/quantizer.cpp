#include "predict/quantizer.h"

#include <algorithm>
#include <bit>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/quantizer.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

#include "common/count_below-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

bool compute_row_bins(std::span<const ThresholdBinMapper::SortedThresholds> thresholds,
                      std::span<const ThresholdBinMapper::GroupMaxima> group_maxima,
                      const int32_t* slots, uint8_t* bins) {
  constexpr size_t kGroupSize = ThresholdBinMapper::kGroupSize;
  constexpr size_t kMaxInputCount = ThresholdBinMapper::kMaxInputCount;
  const size_t input_count = thresholds.size();
  const hn::CappedTag<int32_t, 16> tag;

  // The first pass finds each input's group of thresholds, with one input in each lane.
  alignas(64) std::array<int32_t, kMaxInputCount> group_offsets;
  auto slot_differences = hn::Zero(tag);
  for (size_t input = 0; input < input_count; input += hn::Lanes(tag)) {
    hn::Vec<decltype(tag)> missing_left;
    hn::Vec<decltype(tag)> missing_right;
    hn::LoadInterleaved2(tag, slots + 2 * input, missing_left, missing_right);
    slot_differences = hn::Or(slot_differences, hn::Xor(missing_left, missing_right));
    auto group_index = hn::Zero(tag);
#pragma GCC unroll 4
    for (const ThresholdBinMapper::GroupMaxima& maxima : group_maxima) {
      // A true lane is -1, so subtracting it counts the group.
      group_index = hn::Sub(
          group_index, hn::VecFromMask(tag, hn::Lt(hn::Load(tag, &maxima[input]), missing_right)));
    }
    hn::Store(hn::ShiftLeft<std::countr_zero(kGroupSize)>(group_index), tag, &group_offsets[input]);
  }

  // The second pass counts within that group.
#pragma GCC unroll 2
  for (size_t input = 0; input < input_count; ++input) {
    const size_t offset = static_cast<uint32_t>(group_offsets[input]);
    bins[input] = bins[kMaxInputCount + input] =
        offset + count_below(&thresholds[input][offset], kGroupSize, slots[2 * input + 1]);
  }

  // An input's two slots differ only if its value is missing. Its missing-left bin is then 0.
  if (hn::AllTrue(tag, hn::Eq(slot_differences, hn::Zero(tag)))) return false;
  for (size_t input = 0; input < input_count; ++input)
    bins[input] &= -static_cast<int>(slots[2 * input] == slots[2 * input + 1]);
  return true;
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

KeyQuantizer::KeyQuantizer(std::vector<Threshold> thresholds, ColumnType type)
    : thresholds_(std::move(thresholds)) {
  if (thresholds_.empty()) return;
  min_key_ = thresholds_.front().key;
  // If the last threshold is k + 0.5, a value with key k + 1 and is_at_most_key_minus_half is below
  // it, so larger keys must be clamped to k + 2.
  max_key_ = std::min(thresholds_.back().key, kMaxKey - 2) + 2;
  bucket_shift_ =
      std::max(0, static_cast<int>(std::bit_width(get_key_offset(max_key_))) - kBucketIndexBits);
  if (bucket_shift_ == 0) return;
  const auto get_bucket = [&](Threshold threshold) { return get_bucket_index(threshold.key); };
  // Wide buckets leave no ordinals for the points halfway between integers.
  uses_binary_search_ = is_integer(type) || std::ranges::adjacent_find(
                                                thresholds_, {}, get_bucket) != thresholds_.end();
  threshold_bucket_filter_.resize(kFilterBitCount);
  for (const Threshold threshold : thresholds_)
    threshold_bucket_filter_[get_bucket(threshold) % kFilterBitCount] = true;
}

int32_t KeyQuantizer::quantize_threshold(Threshold threshold) const {
  if (uses_binary_search_)
    return static_cast<int32_t>(std::ranges::lower_bound(thresholds_, threshold) -
                                thresholds_.begin());
  return static_cast<int32_t>(2 * get_bucket_index(threshold.key)) +
         static_cast<int32_t>(threshold.adds_half);
}

// The binary search is branchless, because its comparisons are unpredictable.
int32_t KeyQuantizer::count_thresholds_below(FeatureValue value) const {
  const Threshold* first = thresholds_.data();
  for (size_t count = thresholds_.size(); count > 1; count -= count / 2)
    first += count / 2 & -static_cast<size_t>(!is_less_equal(value, first[count / 2 - 1]));
  return static_cast<int32_t>(first - thresholds_.data()) +
         static_cast<int32_t>(!is_less_equal(value, *first));
}

int32_t KeyQuantizer::quantize_near_threshold(FeatureValue value) const {
  const uint32_t bucket = get_bucket_index(value.key);
  const int32_t rank = count_thresholds_below(value);
  const bool is_above_threshold = rank > 0 && get_bucket_index(thresholds_[rank - 1].key) == bucket;
  return static_cast<int32_t>(2 * bucket) + static_cast<int32_t>(is_above_threshold);
}

HWY_EXPORT(compute_row_bins);

ThresholdBinMapper::ThresholdBinMapper(size_t input_count)
    : thresholds_(std::min(input_count, kMaxInputCount)), threshold_counts_(thresholds_.size()) {
  for (SortedThresholds& thresholds : thresholds_) thresholds.fill(INT32_MAX);
}

bool ThresholdBinMapper::try_add_threshold(const PredictorNode& split) {
  const size_t input = split.get_input_index();
  if (input >= input_count()) return false;
  SortedThresholds& thresholds = thresholds_[input];
  int32_t* position = &thresholds[find_threshold_bin(split)];
  if (*position == split.operand) return true;
  if (threshold_counts_[input] == kMaxThresholdCount) return false;
  std::shift_right(position, thresholds.data() + ++threshold_counts_[input], 1);
  *position = split.operand;
  if (threshold_counts_[input] / kGroupSize > group_maxima_.size())
    group_maxima_.emplace_back().fill(INT32_MAX);
  for (size_t group = 0; group < group_maxima_.size(); ++group)
    group_maxima_[group][input] = thresholds[(group + 1) * kGroupSize - 1];
  return true;
}

// The binary search is branchless, because its comparisons are unpredictable.
uint8_t ThresholdBinMapper::find_threshold_bin(const PredictorNode& split) const {
  const SortedThresholds& thresholds = thresholds_[split.get_input_index()];
  size_t bin = 0;
  for (size_t stride = thresholds.size() / 2; stride > 0; stride /= 2)
    bin += stride & -static_cast<size_t>(thresholds[bin + stride - 1] < split.operand);
  return static_cast<uint8_t>(bin);
}

bool ThresholdBinMapper::compute_bins(const int32_t* slots, uint8_t* bins) const {
  return HWY_DYNAMIC_DISPATCH(compute_row_bins)(thresholds_, group_maxima_, slots, bins);
}

}  // namespace dtree
#endif
