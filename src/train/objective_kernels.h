// The vectorized loops of the objectives. Highway selects the instruction set at run time. No
// floating-point operations are fused or reordered, so every instruction set gives the same result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "learner/histogram/gradient_discretizer.h"

namespace dtree {

// The maximum number of rows for one call of compute_softmax_gradients.
constexpr size_t kGradientBlockSize = 2048;

// Computes the unweighted derivatives of the log loss for labels 0 and 1.
void compute_logistic_gradients(const double* scores, const uint16_t* labels, size_t row_count,
                                GradientPair* gradients);

// Computes the unweighted derivatives of the multiclass log loss. In `scores` and `gradients`, row
// i of class k has the index k * class_stride + i.
void compute_softmax_gradients(const double* scores, const uint16_t* labels, size_t row_count,
                               size_t class_count, size_t class_stride, GradientPair* gradients);

// Returns the maximum absolute gradient and the maximum absolute hessian.
GradientPair compute_gradient_bounds(std::span<const GradientPair> gradients);

}  // namespace dtree
