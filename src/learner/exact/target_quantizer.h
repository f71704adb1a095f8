// Converts row weights and targets to fixed-point integers, and sums them.
//
// Integer sums do not depend on the order of the rows, and a parent's sums minus one child's sums
// are exactly the other child's sums.
//
// The sums of a set of rows are an int64 array in one of two layouts:
//
//   scalar       row count, sum(weight), sum(weight * y), sum(weight * y^2)
//   multiclass   row count, sum(weight), then sum(weight) of each class
//
// The scalar layout serves regression, where y is the target, and two classes, where y is 0 or 1.
// The layout depends on the classes that occur in a node, so it can change within a tree.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/limits.h"
#include "common/math.h"
#include "dataset/training_set.h"

namespace dtree::exact {

// These are indices into an array of sums.
constexpr size_t kRowCount = 0;
constexpr size_t kWeightSum = 1;
constexpr size_t kTargetSum = 2;         // Scalar layout only.
constexpr size_t kSquareSum = 3;         // Scalar layout only.
constexpr size_t kFirstClassWeight = 2;  // Multiclass layout only.

constexpr size_t kScalarSumCount = 4;

// In the multiclass layout, only the first TargetQuantizer::sum_count() elements are used.
template <bool kMulticlass>
using Sums = std::array<int64_t, kMulticlass ? kFirstClassWeight + kMaxClasses : kScalarSumCount>;
using ScalarSums = Sums<false>;

class TargetQuantizer {
 public:
  // Returns the quantizer for a node, or null if the node is pure. Returns `parent` (which may be
  // null) unless its scale or class list has become wasteful, as after an outlier is split off.
  static std::shared_ptr<const TargetQuantizer> create_for_rows(
      const TrainingSet& set, std::span<const RowIndex> row_indices,
      const std::shared_ptr<const TargetQuantizer>& parent);

  // Counts the classes of the rows for which the quantizer was created. It is 0 for regression.
  size_t class_count() const { return class_count_; }
  bool is_multiclass() const { return class_count_ > 2; }
  bool is_unweighted_scalar() const { return !is_multiclass() && weights_ == nullptr; }

  // The length of an array of sums.
  size_t sum_count() const { return is_multiclass() ? sum_count<true>() : sum_count<false>(); }
  template <bool kMulticlass>
  size_t sum_count() const {
    return kMulticlass ? kFirstClassWeight + class_count_ : kScalarSumCount;
  }

  // Returns the class index, which is the rank of the row's label among the class_count() classes.
  size_t get_class_index(RowIndex row) const { return label_to_class_index_[labels_[row]]; }

  int64_t quantize_weight(RowIndex row) const {
    if (weights_ == nullptr) return 1;
    return std::max<int64_t>(1, static_cast<int64_t>(weights_[row] * weight_scale_ * fixed_one_));
  }

  // Returns weight * y, where `weight` is the result of quantize_weight(row).
  int64_t quantize_target(RowIndex row, int64_t weight) const {
    if (targets_ == nullptr) return weight * static_cast<int64_t>(get_class_index(row));
    const double multiplier = weights_ == nullptr ? fixed_one_ : static_cast<double>(weight);
    return static_cast<int64_t>((targets_[row] - target_center_) * target_scale_ * multiplier);
  }

  // The square of a regression target is rounded up, because it is used only in upper bounds.
  ScalarSums quantize_row(RowIndex row) const {
    const int64_t weight = quantize_weight(row);
    const int64_t target = quantize_target(row, weight);
    if (targets_ == nullptr) return {1, weight, target, target};
    const double square = static_cast<double>(target) * static_cast<double>(target);
    const double scaled_square =
        weights_ == nullptr ? square * resolution_ : square / static_cast<double>(weight);
    return {1, weight, target, static_cast<int64_t>(scaled_square) + 2};
  }

  template <bool kMulticlass>
  void add_row(int64_t* sums, RowIndex row) const {
    if constexpr (kMulticlass) {
      const int64_t weight = quantize_weight(row);
      ++sums[kRowCount];
      sums[kWeightSum] += weight;
      sums[kFirstClassWeight + get_class_index(row)] += weight;
    } else {
      const ScalarSums row_sums = quantize_row(row);
      ++sums[kRowCount];
      sums[kWeightSum] += row_sums[kWeightSum];
      sums[kTargetSum] += row_sums[kTargetSum];
      sums[kSquareSum] += row_sums[kSquareSum];
    }
  }

  // Adds each row to bin get_bin(row) of `histogram`, which holds `bin_count` arrays of sums.
  template <bool kMulticlass, typename GetBin>
  void add_rows_to_histogram(std::span<const RowIndex> row_indices, size_t bin_count,
                             GetBin get_bin, int64_t* histogram,
                             TrackedVector<uint32_t>& scratch) const {
    if (kMulticlass || targets_ != nullptr || !is_unweighted_scalar() ||
        row_indices.size() < bin_count) {
      for (const RowIndex row : row_indices) {
        add_row<kMulticlass>(histogram + get_bin(row) * sum_count<kMulticlass>(), row);
      }
      return;
    }
    // Two unweighted classes need only two 32-bit counters per bin, a quarter of the memory.
    uint32_t* counts = reserve_scratch(scratch, 2 * bin_count);
    std::fill_n(counts, 2 * bin_count, 0);
    count_interleaving_halves(row_indices, [&](RowIndex row) {
      return &counts[2 * size_t{get_bin(row)} + get_class_index(row)];
    });
    for (size_t bin = 0; bin < bin_count; ++bin, histogram += kScalarSumCount, counts += 2) {
      const int64_t row_count = counts[0] + counts[1];
      histogram[kRowCount] += row_count;
      histogram[kWeightSum] += row_count;
      histogram[kTargetSum] += counts[1];
      histogram[kSquareSum] += counts[1];
    }
  }

  template <bool kMulticlass>
  void add_sums(int64_t* sums, const int64_t* other) const {
    for (size_t i = 0, end = sum_count<kMulticlass>(); i < end; ++i) sums[i] += other[i];
  }

  template <bool kMulticlass>
  void subtract_sums(int64_t* sums, const int64_t* other) const {
    for (size_t i = 0, end = sum_count<kMulticlass>(); i < end; ++i) sums[i] -= other[i];
  }

  int64_t get_class_weight(const int64_t* sums, size_t class_index) const {
    if (is_multiclass()) return sums[kFirstClassWeight + class_index];
    return class_index == 1 ? sums[kTargetSum] : sums[kWeightSum] - sums[kTargetSum];
  }

  // Returns the factor that converts sums[kSquareSum] to units of target_sum^2 / weight_sum.
  double get_square_sum_scale() const {
    return targets_ != nullptr && weights_ == nullptr ? fixed_one_ : 1;
  }

  // Converts a gain (weight times impurity) to the units of the original weights and targets.
  double dequantize_gain(double gain) const;

 private:
  struct RowSummary;

  TargetQuantizer(const TrainingSet& set, size_t row_count, const RowSummary& summary);
  static RowSummary summarize_rows(const TrainingSet& set, std::span<const RowIndex> row_indices,
                                   size_t max_class_count);
  bool is_reusable(const RowSummary& summary) const;

  // Increments *get_counter(row) for each row, alternating between the two halves of `row_indices`.
  // If the table is sorted by the feature, consecutive rows share a counter, and each increment
  // would otherwise wait for the previous store.
  template <typename GetCounter>
  static void count_interleaving_halves(std::span<const RowIndex> row_indices,
                                        GetCounter get_counter) {
    const size_t half_size = row_indices.size() / 2;
    for (size_t i = 0; i < half_size; ++i) {
      uint32_t* first_counter = get_counter(row_indices[i]);
      uint32_t* second_counter = get_counter(row_indices[half_size + i]);
      ++*first_counter;
      ++*second_counter;
    }
    if (row_indices.size() % 2 == 1) ++*get_counter(row_indices.back());
  }

  // Each of these is null if the training set has no such column.
  const uint16_t* labels_;
  const double* targets_;
  const double* weights_;
  // All scales are powers of two, so multiplying by them is exact.
  double fixed_one_;     // The integer that represents 1.0.
  double resolution_;    // 1 / fixed_one_.
  double weight_scale_;  // Maps the weights into (0, 1].
  double target_scale_;  // Maps target - target_center_ into [-1, 1].
  double target_center_;
  size_t class_count_ = 0;
  std::vector<uint16_t> label_to_class_index_;
};

// Calls function(is_multiclass) with a std::bool_constant, which can be a template argument.
template <typename Function>
void dispatch_sum_layout(const TargetQuantizer& quantizer, Function function) {
  quantizer.is_multiclass() ? function(std::true_type()) : function(std::false_type());
}

}  // namespace dtree::exact
