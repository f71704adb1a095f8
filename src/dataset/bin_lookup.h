// The vectorized bin lookup. It selects the best instruction set at run time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dtree {

constexpr size_t kBinBoundTableSize = 256;

// Sets bins[i] to the number of `upper_bounds` that are less than keys[i]. There must be
// kBinBoundTableSize ascending bounds, and no key may exceed the last one.
void find_bins(const int32_t* upper_bounds, const int32_t* keys, size_t key_count, uint8_t* bins);
void find_bins(const int64_t* upper_bounds, const int64_t* keys, size_t key_count, uint8_t* bins);

}  // namespace dtree
