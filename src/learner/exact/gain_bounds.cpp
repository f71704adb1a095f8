#include "learner/exact/gain_bounds.h"

#include <numbers>

#include "common/math.h"

namespace dtree::exact {

GainCalculator::GainCalculator(Criterion criterion, const TargetQuantizer& quantizer,
                               const int64_t* node_sums)
    : quantizer_(quantizer),
      node_sums_(node_sums),
      is_entropy_(criterion == Criterion::kEntropy),
      node_weight_(static_cast<double>(node_sums[kWeightSum])),
      // The scale is slightly too large, so that rounding never makes a scatter negative.
      square_sum_scale_(quantizer.get_square_sum_scale() * (1 + 1e-15)) {
  for (size_t k = 0; k < quantizer.class_count(); ++k) {
    const auto class_weight = static_cast<double>(quantizer.get_class_weight(node_sums, k));
    const double factor = is_entropy_ && class_weight > 0 ? node_weight_ / class_weight : 1;
    if (quantizer.is_multiclass()) {
      class_factors_.push_back(factor);
    } else {
      // Two classes have the same squared imbalance, so their terms combine into one.
      scalar_factor_ = k == 0 ? factor : scalar_factor_ + factor;
    }
  }
}

double GainCalculator::compute_perfect_gain() const {
  if (quantizer_.class_count() != 2) return HUGE_VAL;
  const ScalarSums left_sums{0, node_sums_[kTargetSum], node_sums_[kTargetSum], 0};
  return compute_gain(left_sums.data(), compute_quadratic_gain<false>(left_sums.data()));
}

double GainCalculator::compute_expected_null_gain() const {
  const double scatter = quantizer_.is_multiclass() ? compute_scatter<true>(node_sums_)
                                                    : compute_scatter<false>(node_sums_);
  // A small entropy gain is about half of the chi-squared statistic.
  return scatter / node_weight_ / static_cast<double>(node_sums_[kRowCount]) /
         (is_entropy_ ? 2 : 1);
}

double GainCalculator::dequantize_gain(double gain) const {
  return quantizer_.dequantize_gain(is_entropy_ ? gain / std::numbers::ln2 : gain);
}

// Sums weight * log(frequency in the child / frequency in the node) over classes and children.
double GainCalculator::compute_entropy_gain(const int64_t* left_sums) const {
  const auto left_weight = static_cast<double>(left_sums[kWeightSum]);
  const auto right_weight = static_cast<double>(node_sums_[kWeightSum] - left_sums[kWeightSum]);
  double gain = 0;
  for (size_t k = 0; k < quantizer_.class_count(); ++k) {
    const int64_t node_class_weight = quantizer_.get_class_weight(node_sums_, k);
    const auto compute_term = [&](int64_t class_weight, double child_weight,
                                  double sibling_weight) {
      if (class_weight == 0) return 0.0;
      const auto weight = static_cast<double>(class_weight);
      const auto sibling_class_weight = static_cast<double>(node_class_weight - class_weight);
      const double denominator = static_cast<double>(node_class_weight) * child_weight;
      // The ratio of the frequencies is often near 1, where log1p keeps more digits.
      const double ratio_minus_one =
          (weight * sibling_weight - sibling_class_weight * child_weight) / denominator;
      return weight * (ratio_minus_one > -0.5
                           ? deterministic_log1p(ratio_minus_one)
                           : deterministic_log(weight * node_weight_ / denominator));
    };
    const int64_t left_class_weight = quantizer_.get_class_weight(left_sums, k);
    gain += compute_term(left_class_weight, left_weight, right_weight) +
            compute_term(node_class_weight - left_class_weight, right_weight, left_weight);
  }
  return std::max(gain, 0.0);
}

// The entropy gain has one term per class, which is convex in two variables: the left weight of
// that class and the left weight of all other classes. The maximum of a term is therefore at one of
// four corners, where all or none of the bin's weight of each kind goes right.
double GainCalculator::compute_entropy_upper_bound(const int64_t* cumulative_sums,
                                                   const int64_t* bin_sums) const {
  double bound = node_weight_ * 1e-13;  // This covers the rounding error.
  for (size_t k = 0; k < quantizer_.class_count(); ++k) {
    const int64_t node_class_weight = quantizer_.get_class_weight(node_sums_, k);
    const auto compute_divergence = [&](int64_t class_weight, int64_t child_weight) {
      const auto actual = static_cast<double>(class_weight);
      const double expected =
          static_cast<double>(node_class_weight) / node_weight_ * static_cast<double>(child_weight);
      return (class_weight > 0 ? actual * std::log(actual / expected) : 0) - actual + expected;
    };
    const int64_t bin_class_weight = quantizer_.get_class_weight(bin_sums, k);
    const int64_t bin_other_weight = bin_sums[kWeightSum] - bin_class_weight;
    double max_term = 0;
    for (const int64_t moved_class_weight : {int64_t{0}, bin_class_weight}) {
      for (const int64_t moved_other_weight : {int64_t{0}, bin_other_weight}) {
        const int64_t left_class_weight =
            quantizer_.get_class_weight(cumulative_sums, k) - moved_class_weight;
        const int64_t left_weight =
            cumulative_sums[kWeightSum] - moved_class_weight - moved_other_weight;
        max_term = std::max(max_term, compute_divergence(left_class_weight, left_weight) +
                                          compute_divergence(node_class_weight - left_class_weight,
                                                             node_sums_[kWeightSum] - left_weight));
      }
      if (bin_class_weight == 0) break;
    }
    bound += max_term;
  }
  return bound;
}

}  // namespace dtree::exact
