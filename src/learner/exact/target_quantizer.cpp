#include "learner/exact/target_quantizer.h"

#include <bit>
#include <bitset>
#include <cmath>

namespace dtree::exact {
namespace {

// A child gets a new quantizer if its weights or targets span less than this fraction of the
// parent's fixed-point range.
constexpr double kMinRangeFraction = 1.0 / 256;

template <typename T>
const T* get_data_or_null(const TrackedVector<T>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace

struct TargetQuantizer::RowSummary {
  double min_target = HUGE_VAL;
  double max_target = -HUGE_VAL;
  double max_weight = 0;
  size_t class_count = 0;
  std::bitset<kMaxClasses> has_label;
};

std::shared_ptr<const TargetQuantizer> TargetQuantizer::create_for_rows(
    const TrainingSet& set, std::span<const RowIndex> row_indices,
    const std::shared_ptr<const TargetQuantizer>& parent) {
  const RowSummary summary =
      summarize_rows(set, row_indices, parent ? parent->class_count_ : set.class_count);
  if (summary.class_count == 1 || summary.min_target == summary.max_target) return nullptr;
  if (parent && parent->is_reusable(summary)) return parent;
  return std::make_shared<const TargetQuantizer>(TargetQuantizer(set, row_indices.size(), summary));
}

TargetQuantizer::RowSummary TargetQuantizer::summarize_rows(const TrainingSet& set,
                                                            std::span<const RowIndex> row_indices,
                                                            size_t max_class_count) {
  RowSummary summary;
  if (set.class_count == 0) {
    for (const RowIndex row : row_indices) {
      summary.min_target = std::min(summary.min_target, set.targets[row]);
      summary.max_target = std::max(summary.max_target, set.targets[row]);
    }
  }
  for (size_t i = 0; i < row_indices.size() && summary.class_count < max_class_count; ++i) {
    auto is_seen = summary.has_label[set.labels[row_indices[i]]];
    summary.class_count += static_cast<size_t>(!is_seen);
    is_seen = true;
  }
  if (set.is_weighted()) {
    for (const RowIndex row : row_indices) {
      summary.max_weight = std::max(summary.max_weight, set.weights[row]);
    }
  }
  return summary;
}

TargetQuantizer::TargetQuantizer(const TrainingSet& set, size_t row_count,
                                 const RowSummary& summary)
    : labels_(get_data_or_null(set.labels)),
      targets_(get_data_or_null(set.targets)),
      weights_(get_data_or_null(set.weights)),
      // One row's value must be exact as a double, and the sum of all rows must fit in an int64.
      fixed_one_(std::ldexp(1.0, std::min(52, 62 - static_cast<int>(std::bit_width(row_count))))),
      resolution_(1 / fixed_one_),
      weight_scale_(compute_unit_scale(summary.max_weight)),
      target_scale_(
          set.class_count > 0 ? 1 : compute_unit_scale(summary.max_target - summary.min_target)),
      target_center_(set.class_count > 0 ? 0 : (summary.min_target + summary.max_target) / 2),
      label_to_class_index_(set.class_count) {
  for (size_t label = 0; label < set.class_count; ++label) {
    if (summary.has_label[label]) {
      label_to_class_index_[label] = static_cast<uint16_t>(class_count_++);
    }
  }
}

bool TargetQuantizer::is_reusable(const RowSummary& summary) const {
  if (weights_ != nullptr && summary.max_weight * weight_scale_ < kMinRangeFraction) return false;
  if (targets_ != nullptr) {
    return (summary.max_target - summary.min_target) * target_scale_ >= kMinRangeFraction;
  }
  // The multiclass layout is kept while more than three quarters of its classes occur.
  return !is_multiclass() ||
         (summary.class_count > 2 && summary.class_count * 4 > class_count_ * 3);
}

double TargetQuantizer::dequantize_gain(double gain) const {
  if (weights_ != nullptr) {
    gain = gain * resolution_ / weight_scale_;
  } else if (targets_ != nullptr) {
    gain = gain * resolution_ * resolution_;
  }
  return gain / target_scale_ / target_scale_;
}

}  // namespace dtree::exact
