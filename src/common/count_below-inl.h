// A branch-free SIMD alternative to std::lower_bound for short arrays. Highway includes this file
// once for each instruction set.
#if defined(DTREE_COUNT_BELOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTREE_COUNT_BELOW_INL_H
#undef DTREE_COUNT_BELOW_INL_H
#else
#define DTREE_COUNT_BELOW_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Returns the number of `values` that are less than `limit`. It reads whole vectors, so the array
// must be padded to a multiple of 16 items with values that are not less than `limit`.
template <typename T>
HWY_INLINE size_t count_below(const T* values, size_t count, T limit) {
  const hn::CappedTag<T, 16> tag;
  size_t below_count = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    below_count += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, values + i), hn::Set(tag, limit)));
  }
  return below_count;
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
