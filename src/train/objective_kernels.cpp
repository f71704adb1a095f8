#include "train/objective_kernels.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/objective_kernels.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

// Returns e^x to about seven digits, after clamping x to [-80, 80]. It writes x as n ln 2 + r,
// evaluates the Taylor series of e^r, and adds n to the exponent bits. Highway's Exp is not used,
// because it fuses multiplications and additions on some processors.
HWY_INLINE float approximate_exp(float x) {
  constexpr uint32_t kSignBit = 0x80000000;
  constexpr int kMantissaBits = 23;
  constexpr float kLog2E = 1.44269504F;
  // ln 2 is kLn2High - kLn2Correction. The product n * kLn2High is exact.
  constexpr float kLn2High = 0.693359375F;
  constexpr float kLn2Correction = 2.12194440e-4F;
  // Adding this rounds a float to an integer, which is left in the low bits.
  constexpr float kMagicNumber = 0x1.8p23F;
  const auto bits = std::bit_cast<uint32_t>(x);
  x = std::bit_cast<float>((bits & kSignBit) |
                           std::min(bits & ~kSignBit, std::bit_cast<uint32_t>(80.0F)));
  const float biased_n = x * kLog2E + kMagicNumber;
  const float n = biased_n - kMagicNumber;
  const float r = (x - n * kLn2High) + n * kLn2Correction;
  const float exp_r =
      1 +
      r * (1 + r * (0.5F + r * (1 / 6.0F + r * (1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F))))));
  return std::bit_cast<float>(std::bit_cast<uint32_t>(exp_r) +
                              (std::bit_cast<uint32_t>(biased_n) << kMantissaBits));
}

void compute_logistic_gradients(const double* scores, const uint16_t* labels, size_t row_count,
                                GradientPair* gradients) {
  for (size_t i = 0; i < row_count; ++i) {
    const auto sign = static_cast<float>(2 * labels[i] - 1);
    const float label_odds = approximate_exp(sign * static_cast<float>(scores[i]));
    const float error_probability = 1 / (1 + label_odds);
    gradients[i].gradient = -sign * error_probability;
    gradients[i].hessian = label_odds * error_probability * error_probability;
  }
}

// This is the first softmax pass for one class. It stores e^(score - max_score) in `class_exps`.
// After all classes, `max_exps` is 1 and `other_exp_sums` is the sum over the other classes.
// Keeping the 1 out of that sum keeps 1 - p precise if p is close to 1.
HWY_NOINLINE void accumulate_class_exps(const double* scores, const double* max_scores,
                                        std::span<GradientPair> class_exps, float* max_exps,
                                        float* other_exp_sums) {
  for (size_t i = 0; i < class_exps.size(); ++i) {
    const float class_exp = approximate_exp(static_cast<float>(scores[i] - max_scores[i]));
    // Writing both fields makes the stores contiguous, which the compiler can vectorize.
    class_exps[i].gradient = class_exp;
    class_exps[i].hessian = class_exp;
    const float previous_max = max_exps[i];
    other_exp_sums[i] += std::min(class_exp, previous_max);
    max_exps[i] = std::max(class_exp, previous_max);
  }
}

// This is the second softmax pass for class `label`. It overwrites the output of the first.
HWY_NOINLINE void convert_exps_to_gradients(uint16_t label, const uint16_t* labels,
                                            const float* other_exp_sums,
                                            std::span<GradientPair> gradients) {
  for (size_t i = 0; i < gradients.size(); ++i) {
    GradientPair& pair = gradients[i];
    const float class_exp = pair.gradient;
    const float inverse_sum = 1 / (1 + other_exp_sums[i]);
    const float probability = class_exp * inverse_sum;
    const float complement = (1 - class_exp + other_exp_sums[i]) * inverse_sum;
    // The compiler does not vectorize a conditional expression of floats, so this uses a mask.
    const uint32_t label_mask = -static_cast<uint32_t>(labels[i] == label);
    pair.gradient = std::bit_cast<float>((std::bit_cast<uint32_t>(-complement) & label_mask) |
                                         (std::bit_cast<uint32_t>(probability) & ~label_mask));
    pair.hessian = probability * complement;
  }
}

void compute_softmax_gradients(const double* scores, const uint16_t* labels, size_t row_count,
                               size_t class_count, size_t class_stride, GradientPair* gradients) {
  std::array<double, kGradientBlockSize> max_scores;
  std::array<float, kGradientBlockSize> max_exps;
  std::array<float, kGradientBlockSize> other_exp_sums;
  std::fill_n(max_scores.begin(), row_count, -HUGE_VAL);
  std::fill_n(max_exps.begin(), row_count, 0);
  std::fill_n(other_exp_sums.begin(), row_count, 0);
  for (size_t label = 0; label < class_count; ++label) {
    for (size_t i = 0; i < row_count; ++i)
      max_scores[i] = std::max(max_scores[i], scores[label * class_stride + i]);
  }
  for (size_t label = 0; label < class_count; ++label) {
    accumulate_class_exps(scores + label * class_stride, max_scores.data(),
                          {gradients + label * class_stride, row_count}, max_exps.data(),
                          other_exp_sums.data());
  }
  for (size_t label = 0; label < class_count; ++label) {
    convert_exps_to_gradients(static_cast<uint16_t>(label), labels, other_exp_sums.data(),
                              {gradients + label * class_stride, row_count});
  }
}

GradientPair compute_gradient_bounds(std::span<const GradientPair> gradients) {
  // Non-negative floats are ordered like their bits, and the compiler vectorizes an integer
  // maximum.
  int32_t gradient_bits = 0;
  int32_t hessian_bits = 0;
  for (const GradientPair& pair : gradients) {
    gradient_bits = std::max(gradient_bits, std::bit_cast<int32_t>(pair.gradient) & INT32_MAX);
    hessian_bits = std::max(hessian_bits, std::bit_cast<int32_t>(pair.hessian) & INT32_MAX);
  }
  return {std::bit_cast<float>(gradient_bits), std::bit_cast<float>(hessian_bits)};
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(compute_logistic_gradients);
HWY_EXPORT(compute_softmax_gradients);
HWY_EXPORT(compute_gradient_bounds);

void compute_logistic_gradients(const double* scores, const uint16_t* labels, size_t row_count,
                                GradientPair* gradients) {
  HWY_DYNAMIC_DISPATCH(compute_logistic_gradients)(scores, labels, row_count, gradients);
}

void compute_softmax_gradients(const double* scores, const uint16_t* labels, size_t row_count,
                               size_t class_count, size_t class_stride, GradientPair* gradients) {
  HWY_DYNAMIC_DISPATCH(compute_softmax_gradients)
  (scores, labels, row_count, class_count, class_stride, gradients);
}

GradientPair compute_gradient_bounds(std::span<const GradientPair> gradients) {
  return HWY_DYNAMIC_DISPATCH(compute_gradient_bounds)(gradients);
}

}  // namespace dtree
#endif
