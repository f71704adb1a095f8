#include "common/math.h"

#include <algorithm>
#include <cmath>

// Highway's scalar target never uses fused multiply-add, so it rounds alike on every processor.
#define HWY_COMPILE_ONLY_SCALAR
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

namespace dtree {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> kScalarTag;

double deterministic_log(double x) {
  return hn::GetLane(hn::Log(kScalarTag, hn::Set(kScalarTag, x)));
}

double deterministic_log1p(double x) {
  return hn::GetLane(hn::Log1p(kScalarTag, hn::Set(kScalarTag, x)));
}

double deterministic_exp(double x) {
  return hn::GetLane(hn::Exp(kScalarTag, hn::Set(kScalarTag, std::clamp(x, -700.0, 700.0))));
}

double compute_unit_scale(double magnitude) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  return std::ldexp(1.0, std::min(-exponent, 1023));
}

}  // namespace dtree
