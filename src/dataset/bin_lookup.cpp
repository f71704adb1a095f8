#include "dataset/bin_lookup.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dataset/bin_lookup.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

#include "common/count_below-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

// Searches a two-level tree: first for one of 16 blocks, then among the 16 bounds of that block.
template <typename T>
HWY_INLINE void find_bins(const T* upper_bounds, const T* keys, size_t key_count, uint8_t* bins) {
  std::array<T, 16> block_bounds{};
  for (size_t block = 0; block < 16; ++block) block_bounds[block] = upper_bounds[block * 16 + 15];
  for (size_t i = 0; i < key_count; ++i) {
    const T key = keys[i];
    const size_t first_bin = 16 * count_below(block_bounds.data(), 16, key);
    bins[i] = static_cast<uint8_t>(first_bin + count_below(upper_bounds + first_bin, 16, key));
  }
}

void find_bins_32(const int32_t* upper_bounds, const int32_t* keys, size_t key_count,
                  uint8_t* bins) {
  find_bins(upper_bounds, keys, key_count, bins);
}

void find_bins_64(const int64_t* upper_bounds, const int64_t* keys, size_t key_count,
                  uint8_t* bins) {
  find_bins(upper_bounds, keys, key_count, bins);
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(find_bins_32);
HWY_EXPORT(find_bins_64);

void find_bins(const int32_t* upper_bounds, const int32_t* keys, size_t key_count, uint8_t* bins) {
  HWY_DYNAMIC_DISPATCH(find_bins_32)(upper_bounds, keys, key_count, bins);
}

void find_bins(const int64_t* upper_bounds, const int64_t* keys, size_t key_count, uint8_t* bins) {
  HWY_DYNAMIC_DISPATCH(find_bins_64)(upper_bounds, keys, key_count, bins);
}

}  // namespace dtree
#endif
