// The gradients that a tree of an ensemble is fitted to, and their fixed-point representation.
//
// Histograms hold integers. Their sums therefore do not depend on the number of threads, and a
// parent's histogram minus one child's is exactly the other child's.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace dtree {

// The first and second derivative of the loss for one row, multiplied by the row's weight. A forest
// uses those of the squared error at a score of zero.
struct GradientPair {
  float gradient;
  float hessian;
};

// Converts a weight for use in a GradientPair. The minimum keeps products from underflowing.
constexpr double kMinFloatWeight = 1e-20;
inline float to_float_weight(double weight) {
  return static_cast<float>(std::max(weight, kMinFloatWeight));
}

// The double-precision sums from which a leaf value is computed.
struct GradientSums {
  double gradient = 0;
  double hessian = 0;

  void add(const GradientSums& other, double factor = 1) {
    gradient += other.gradient * factor;
    hessian += other.hessian * factor;
  }
};

// The fixed-point sums over a set of rows. One 16-byte SIMD addition updates all three sums.
struct alignas(16) HistogramBin {
  int64_t gradient;
  // The low GradientDiscretizer::row_count_bits bits hold the row count. The high bits hold the sum
  // of the hessians.
  int64_t packed_hessian_count;

  bool is_empty() const { return packed_hessian_count == 0; }
  int64_t get_row_count(int row_count_bits) const {
    return packed_hessian_count & ((int64_t{1} << row_count_bits) - 1);
  }
  int64_t get_hessian(int row_count_bits) const { return packed_hessian_count >> row_count_bits; }

  HistogramBin operator+(const HistogramBin& other) const {
    return {gradient + other.gradient, packed_hessian_count + other.packed_hessian_count};
  }
  HistogramBin operator-(const HistogramBin& other) const {
    return {gradient - other.gradient, packed_hessian_count - other.packed_hessian_count};
  }
};

// Converts gradients to fixed point, with the largest power-of-two scales that cannot overflow.
struct GradientDiscretizer {
  GradientDiscretizer() = default;
  // Sums may cover up to `max_row_count` rows. `bounds.gradient` must bound the magnitude of each
  // gradient, and `bounds.hessian` the mean of the hessians.
  GradientDiscretizer(size_t max_row_count, GradientPair bounds)
      : row_count_bits(static_cast<int>(std::bit_width(max_row_count))),
        gradient_scale(compute_scale(bounds.gradient, kSumBits - row_count_bits)),
        hessian_scale(compute_scale(bounds.hessian, kSumBits - 2 * row_count_bits)) {}

  // Returns the sums of one row. The hessian is rounded up, so that it is never zero.
  HistogramBin discretize_pair(GradientPair pair) const {
    return {static_cast<int64_t>(pair.gradient * gradient_scale),
            (static_cast<int64_t>(pair.hessian * hessian_scale) + 1) << row_count_bits | 1};
  }
  // Returns the hessian of `sums`, still multiplied by `hessian_scale`.
  double get_hessian(const HistogramBin& sums) const {
    return static_cast<double>(sums.get_hessian(row_count_bits));
  }

  // These return the factors that convert a leaf value and a gain from fixed point to the units of
  // the gradients.
  double get_leaf_value_unit() const { return static_cast<double>(hessian_scale) / gradient_scale; }
  double get_gain_unit() const { return get_leaf_value_unit() / gradient_scale; }

  int row_count_bits = 0;
  float gradient_scale = 1;
  float hessian_scale = 1;

 private:
  // Of the 64 bits, one is reserved for the sign and one for rounding the hessians up.
  static constexpr int kSumBits = 62;

  // Returns the largest power-of-two scale for which bound * scale < 2^bit_count.
  static float compute_scale(float bound, int bit_count) {
    constexpr int kMaxScaleExponent = 126;
    int exponent = 0;
    std::frexp(bound, &exponent);
    return std::ldexp(1.0F, std::min(bit_count - exponent, kMaxScaleExponent));
  }
};

}  // namespace dtree
