// Sorts keys, or indices by their keys, with vectorized sorts of 64-bit integers.
#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <cstdint>
#include <span>

#include "common/memory.h"
#include "data/key.h"

namespace dtree {

// The low 32 bits are an index. The high 32 bits replace that index's key, and preserve order and
// equality among the keys of one sort_indices call.
using SortEntry = int64_t;

inline uint32_t get_entry_index(SortEntry entry) { return static_cast<uint32_t>(entry); }
inline bool has_same_key(SortEntry a, SortEntry b) { return (a ^ b) >> 32 == 0; }

constexpr size_t kMaxSmallArraySize = 128;
// Sorts at most kMaxSmallArraySize distinct values, without the setup cost of a general sort.
void sort_small_array(int64_t* values, size_t count);

class KeySorter {
 public:
  // Sorts the pairs (keys[i], indices[i]) by key and then by index. The indices must be distinct.
  // The result is valid until the next call.
  std::span<const SortEntry> sort_indices(std::span<const Key> keys, const uint32_t* indices,
                                          bool keys_fit_32_bits);

  void sort(std::span<Key> keys) { sorter_(keys.data(), keys.size(), hwy::SortAscending()); }

 private:
  void sort_entries(std::span<SortEntry> entries);
  void sort_by_64_bit_keys(std::span<const Key> keys, const uint32_t* indices,
                           std::span<SortEntry> entries);

  hwy::Sorter sorter_;
  TrackedVector<SortEntry> entries_;
};

}  // namespace dtree
