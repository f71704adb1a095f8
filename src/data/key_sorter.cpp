#include "data/key_sorter.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/key_sorter.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The rank of a value is the number of smaller values, which can be counted without a branch.
void sort_by_ranking(int64_t* values, size_t count) {
  constexpr size_t kPadding = 8;  // Each iteration reads two vectors of at most four lanes.
  const hn::CappedTag<int64_t, 4> tag;
  const size_t lane_count = hn::Lanes(tag);
  alignas(64) std::array<int64_t, kMaxSmallArraySize + kPadding> unsorted;
  alignas(64) std::array<int64_t, kMaxSmallArraySize + kPadding> ranks;
  std::copy_n(values, count, unsorted.begin());
  std::fill_n(&unsorted[count], kPadding, 0);
  for (size_t i = 0; i < count; i += 2 * lane_count) {
    const auto first_values = hn::Load(tag, &unsorted[i]);
    const auto second_values = hn::Load(tag, &unsorted[i + lane_count]);
    auto first_ranks = hn::Zero(tag);
    auto second_ranks = hn::Zero(tag);
#pragma GCC unroll 2
    for (size_t j = 0; j < count; ++j) {
      // A true lane of a mask is -1, so subtracting it increments the rank.
      const auto value = hn::Set(tag, values[j]);
      first_ranks = hn::Sub(first_ranks, hn::VecFromMask(tag, hn::Lt(value, first_values)));
      second_ranks = hn::Sub(second_ranks, hn::VecFromMask(tag, hn::Lt(value, second_values)));
    }
    hn::Store(first_ranks, tag, &ranks[i]);
    hn::Store(second_ranks, tag, &ranks[i + lane_count]);
  }
  for (size_t i = 0; i < count; ++i) values[ranks[i]] = unsorted[i];
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {
namespace {

// `key` must fit in an int32.
SortEntry pack_signed_entry(Key key, uint32_t index) {
  return static_cast<SortEntry>(static_cast<uint64_t>(key) << 32 | index);
}

// `key` must fit in a uint32.
SortEntry pack_unsigned_entry(uint64_t key, uint32_t index) {
  return pack_signed_entry(static_cast<Key>(key) + INT32_MIN, index);
}

}  // namespace

HWY_EXPORT(sort_by_ranking);

void sort_small_array(int64_t* values, size_t count) {
  HWY_DYNAMIC_DISPATCH(sort_by_ranking)(values, count);
}

std::span<const SortEntry> KeySorter::sort_indices(std::span<const Key> keys,
                                                   const uint32_t* indices, bool keys_fit_32_bits) {
  const std::span<SortEntry> entries(reserve_scratch(entries_, keys.size()), keys.size());
  if (keys_fit_32_bits) {
    for (size_t i = 0; i < keys.size(); ++i) entries[i] = pack_signed_entry(keys[i], indices[i]);
    sort_entries(entries);
  } else if (!keys.empty()) {
    sort_by_64_bit_keys(keys, indices, entries);
  }
  return entries;
}

void KeySorter::sort_entries(std::span<SortEntry> entries) {
  if (entries.size() <= kMaxSmallArraySize) {
    sort_small_array(entries.data(), entries.size());
  } else {
    sort(entries);
  }
}

// Sorts by a prefix, which is key - min_key shifted right until all keys fit in 32 bits, and then
// sorts each run of equal prefixes by the remaining bits. Sorting 128-bit pairs would take three
// times as long.
void KeySorter::sort_by_64_bit_keys(std::span<const Key> keys, const uint32_t* indices,
                                    std::span<SortEntry> entries) {
  Key min_key = kMaxKey;
  Key max_key = kMinKey;
  for (const Key key : keys) {
    min_key = std::min(min_key, key);
    max_key = std::max(max_key, key);
  }
  const auto get_offset = [&](Key key) {
    return static_cast<uint64_t>(key) - static_cast<uint64_t>(min_key);
  };
  const int shift = std::max(0, static_cast<int>(std::bit_width(get_offset(max_key))) - 32);
  // If bits are shifted out, an entry temporarily holds the position i instead of indices[i].
  for (uint32_t i = 0; i < keys.size(); ++i) {
    entries[i] = pack_unsigned_entry(get_offset(keys[i]) >> shift, shift == 0 ? indices[i] : i);
  }
  sort_entries(entries);
  if (shift == 0) return;

  // Usually, equal prefixes mean equal keys whose indices are already ascending.
  size_t conflict_count = 0;
  for (size_t i = 1; i < entries.size(); ++i) {
    const uint32_t previous = get_entry_index(entries[i - 1]);
    const uint32_t current = get_entry_index(entries[i]);
    conflict_count += static_cast<size_t>(has_same_key(entries[i - 1], entries[i])) &
                      (static_cast<size_t>(keys[previous] != keys[current]) |
                       static_cast<size_t>(indices[previous] > indices[current]));
  }
  if (conflict_count == 0) {
    for (SortEntry& entry : entries) {
      entry = pack_signed_entry(entry >> 32, indices[get_entry_index(entry)]);
    }
    return;
  }

  // The prefixes cannot distinguish all keys, so they are replaced with dense ranks.
  uint64_t rank = 0;
  for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (++end < entries.size() && has_same_key(entries[begin], entries[end])) {
    }
    const std::span<SortEntry> run = entries.subspan(begin, end - begin);
    for (SortEntry& entry : run) {
      const uint32_t position = get_entry_index(entry);
      const uint64_t low_bits = get_offset(keys[position]) & ((uint64_t{1} << shift) - 1);
      entry = pack_unsigned_entry(low_bits, indices[position]);
    }
    if (!std::ranges::is_sorted(run)) sort_entries(run);
    SortEntry previous = run[0];
    for (SortEntry& entry : run) {
      rank += static_cast<uint64_t>(!has_same_key(previous, entry));
      previous = entry;
      entry = pack_unsigned_entry(rank, get_entry_index(entry));
    }
    ++rank;
  }
}

}  // namespace dtree
#endif
