// The gain of a split, and upper bounds that let the search skip most candidate splits.
//
// The gain is weight * impurity of the node, minus the same for its two children. It is in the
// fixed-point units of the node's TargetQuantizer until dequantize_gain() converts it.
//
// Quadratic gain. With w for a sum of weights and s for a sum of weighted targets, let
//
//   imbalance = s_left * w_right - s_right * w_left
//   Q = imbalance^2 / (w_left * w_right * w_node)
//
// A classifier adds one such term per class, where s is the weight of the class. For squared error
// and Gini, Q is the gain. For entropy, each term is divided by the frequency of its class, which
// makes Q the chi-squared statistic, an upper bound on the gain. So logarithms are needed only for
// the few splits whose Q reaches the best gain.
//
// Upper bound for a bin. A histogram gives Q at the two boundaries of a bin, but not at thresholds
// inside it. Such a threshold sends a fraction t of the bin's weight to the left.
//   1. If it sent the fraction t of every row of the bin, Q would be at most Q_boundary, the larger
//      of the two boundary values, because Q is convex in t.
//   2. The real s_left differs from that by some d. By the Cauchy-Schwarz inequality,
//      d^2 <= t * (1 - t) * scatter, where scatter = w_bin * (the bin's sum of squared deviations).
//   3. sqrt(Q) is a norm, so the triangle inequality combines the two. For every t,
//
//        Q <= (sqrt(Q_boundary) + sqrt(slack))^2
//        slack = scatter * (1 / (4 * w_before + w_bin) + 1 / (4 * w_after + w_bin))
//
//      where w_before and w_after are the weights of the rows on either side of the bin.
//
// Example. Six rows of weight 1 fall into three bins, each with scatter = 2 * 2 = 4:
//
//   bin   targets   Q at its boundaries   slack                   upper bound
//   0     0, 2       0    21.3            4 * (1/2 + 1/18) = 2.2   37.3
//   1     0, 2      21.3  85.3            4 * (1/10 + 1/10) = 0.8  102.7
//   2     8, 10     85.3   0              4 * (1/18 + 1/2) = 2.2   115.1
//
// The best boundary gains 85.3. No threshold inside bin 0 can reach that, so only the rows of bins
// 1 and 2 are sorted. With 255 bins and a clear signal, few bins remain.
//
// These formulas do not call model/criterion.h. Subtracting impurities would cancel most digits of
// a small gain and cost a division per class, and mirrored splits would not tie exactly.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "learner/exact/target_quantizer.h"

namespace dtree::exact {

// Computes gains and bounds for one node. A split is described by `left_sums`, the sums of the rows
// that it sends left. A bin is described by `bin_sums` and by `cumulative_sums`, which are the left
// sums at its upper boundary.
class GainCalculator {
 public:
  // `quantizer` and `node_sums` must outlive the calculator.
  GainCalculator(Criterion criterion, const TargetQuantizer& quantizer, const int64_t* node_sums);

  bool is_entropy() const { return is_entropy_; }

  template <bool kMulticlass>
  double compute_quadratic_gain(const int64_t* left_sums) const {
    const auto left_weight = static_cast<double>(left_sums[kWeightSum]);
    const auto right_weight = static_cast<double>(node_sums_[kWeightSum] - left_sums[kWeightSum]);
    const auto compute_squared_imbalance = [&](size_t sum_index) {
      // Swapping the sides changes only the sign, so mirrored splits tie exactly.
      const double imbalance =
          static_cast<double>(left_sums[sum_index]) * right_weight -
          static_cast<double>(node_sums_[sum_index] - left_sums[sum_index]) * left_weight;
      return imbalance * imbalance;
    };
    double numerator = 0;
    if constexpr (kMulticlass) {
      for (size_t k = 0; k < class_factors_.size(); ++k) {
        numerator += class_factors_[k] * compute_squared_imbalance(kFirstClassWeight + k);
      }
    } else {
      numerator = scalar_factor_ * compute_squared_imbalance(kTargetSum);
    }
    return numerator / std::max(1.0, left_weight * right_weight * node_weight_);
  }

  // Tests quadratic gain >= min_gain without a division. It requires the scalar layout.
  bool is_quadratic_gain_at_least(int64_t left_weight_sum, int64_t left_target_sum,
                                  double min_gain) const {
    const auto left_weight = static_cast<double>(left_weight_sum);
    const auto right_weight = static_cast<double>(node_sums_[kWeightSum] - left_weight_sum);
    const double imbalance =
        static_cast<double>(left_target_sum) * right_weight -
        static_cast<double>(node_sums_[kTargetSum] - left_target_sum) * left_weight;
    return scalar_factor_ * imbalance * imbalance >=
           min_gain * node_weight_ * left_weight * right_weight;
  }

  // Returns the quadratic gain, given proxy_gain = (s_left - w_left * mean)^2 / (w_left * w_right).
  // It requires the scalar layout.
  double convert_proxy_gain(double proxy_gain) const {
    return scalar_factor_ * node_weight_ * proxy_gain;
  }

  double compute_gain(const int64_t* left_sums, double quadratic_gain) const {
    return is_entropy_ ? compute_entropy_gain(left_sums) : quadratic_gain;
  }

  // Returns an upper bound on the gain of every threshold inside a bin, or possibly 0 if that bound
  // is below `min_gain`. `boundary_gain` is Q_boundary.
  template <bool kMulticlass>
  double compute_gain_upper_bound(const int64_t* cumulative_sums, const int64_t* bin_sums,
                                  double boundary_gain, double min_gain) const {
    const auto [numerator, denominator] =
        compute_bound_slack<kMulticlass>(cumulative_sums, bin_sums);
    const double slack = numerator / denominator;
    // (sqrt(a) + sqrt(b))^2 <= 2 * (a + b), which usually saves the square root.
    if (2 * (boundary_gain + slack) < min_gain) return 0;
    const double bound = boundary_gain + slack + 2 * std::sqrt(boundary_gain * slack);
    return is_entropy_ && bound >= min_gain
               ? std::min(bound, compute_entropy_upper_bound(cumulative_sums, bin_sums))
               : bound;
  }

  // Returns true if Q_boundary < min_gain / 2 implies that the bin's upper bound is below
  // `min_gain`, which holds because sqrt(0.5) + sqrt(0.08) < 1. It requires the scalar layout.
  bool is_slack_negligible(const int64_t* cumulative_sums, const int64_t* bin_sums,
                           double min_gain) const {
    const auto [numerator, denominator] = compute_bound_slack<false>(cumulative_sums, bin_sums);
    return numerator < 0.08 * min_gain * denominator;
  }

  // With two classes, returns the gain of a split into two pure children. Otherwise returns
  // infinity.
  double compute_perfect_gain() const;

  // Returns the mean gain of a split that is independent of the target.
  double compute_expected_null_gain() const;

  // Converts `gain` to the units of the original weights and targets, with entropy in bits.
  double dequantize_gain(double gain) const;

 private:
  // Returns the slack as numerator and denominator, so that a caller can avoid the division.
  template <bool kMulticlass>
  std::pair<double, double> compute_bound_slack(const int64_t* cumulative_sums,
                                                const int64_t* bin_sums) const {
    const auto bin_weight = static_cast<double>(bin_sums[kWeightSum]);
    const int64_t weight_before = cumulative_sums[kWeightSum] - bin_sums[kWeightSum];
    const int64_t weight_after = node_sums_[kWeightSum] - cumulative_sums[kWeightSum];
    const double left_term = 4 * static_cast<double>(weight_before) + bin_weight;
    const double right_term = 4 * static_cast<double>(weight_after) + bin_weight;
    return {compute_scatter<kMulticlass>(bin_sums) * (left_term + right_term),
            left_term * right_term};
  }

  // Returns the weight of the rows times their sum of squared deviations from their mean.
  template <bool kMulticlass>
  double compute_scatter(const int64_t* sums) const {
    if constexpr (kMulticlass) {
      double scatter = 0;
      for (size_t k = 0; k < class_factors_.size(); ++k) {
        const int64_t class_weight = sums[kFirstClassWeight + k];
        scatter += class_factors_[k] * static_cast<double>(class_weight) *
                   static_cast<double>(sums[kWeightSum] - class_weight);
      }
      return scatter;
    } else {
      const auto weight = static_cast<double>(sums[kWeightSum]);
      const auto target_sum = static_cast<double>(sums[kTargetSum]);
      return scalar_factor_ * (weight * static_cast<double>(sums[kSquareSum]) * square_sum_scale_ -
                               target_sum * target_sum);
    }
  }

  double compute_entropy_gain(const int64_t* left_sums) const;
  double compute_entropy_upper_bound(const int64_t* cumulative_sums, const int64_t* bin_sums) const;

  const TargetQuantizer& quantizer_;
  const int64_t* node_sums_;
  bool is_entropy_;
  double node_weight_;
  double square_sum_scale_;
  // The coefficients of the terms of Q: one in the scalar layout, and otherwise one per class.
  double scalar_factor_ = 1;
  std::vector<double> class_factors_;
};

}  // namespace dtree::exact
