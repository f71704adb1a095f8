// Math functions whose results are bit-identical on every platform. Those of the C library are not,
// and would make a model depend on the machine that trained it.
#pragma once

namespace dtree {

// These return the natural logarithm of `x` and of 1 + `x`.
double deterministic_log(double x);
double deterministic_log1p(double x);

// Clamps `x` to [-700, 700], so that the result is neither 0 nor infinite.
double deterministic_exp(double x);

// Returns the power of two that scales `magnitude` into [0.5, 1), or 1 if `magnitude` is 0. Scaling
// by a power of two is exact. The result is at most 2^1023, so it is finite for subnormal input.
double compute_unit_scale(double magnitude);

}  // namespace dtree
