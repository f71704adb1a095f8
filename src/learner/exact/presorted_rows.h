// The rows of a small subtree, sorted once by every numeric feature.
//
// There is one list of items per feature, and one more in the order of the DataPartition. In every
// list, a node's items occupy the same range as its rows do in the DataPartition. A split
// partitions each list stably, so both children stay sorted and no descendant sorts again.
#pragma once

#include <cstdint>
#include <span>

#include "data/key_sorter.h"
#include "learner/exact/partition.h"

namespace dtree::exact {

class PresortedRows {
 public:
  static constexpr size_t kMaxRowCount = 4096;

  // The high 16 bits are the dense rank of a row's value, or 0xFFFF if it is missing. The low 16
  // bits are the row's local index, which is its position in the subtree's root.
  using Item = uint32_t;
  static uint16_t get_local_index(Item item) { return static_cast<uint16_t>(item); }
  static bool has_same_value(Item a, Item b) { return (a ^ b) >> 16 == 0; }
  static bool is_missing(Item item) { return item >= kMissingRank; }

  struct Scratch {
    KeySorter sorter;
    TrackedVector<Key> keys;
    TrackedVector<uint32_t> local_indices;
  };

  // `row_indices` are the rows in `range`. The caller must then call sort_feature() for every
  // feature, which different threads may do concurrently.
  PresortedRows(const TrainingSet& set, RowRange range, std::span<const RowIndex> row_indices);
  void sort_feature(size_t feature_index, Scratch& scratch);

  // Applies a split for which the DataPartition has moved `left_rows` to the front of `range`.
  void partition_items(RowRange range, std::span<const RowIndex> left_rows);

  size_t size() const { return row_indices_.size(); }
  RowIndex get_row_index(Item item) const { return row_indices_[get_local_index(item)]; }
  SortEntry make_sort_entry(Item item) const {
    return SortEntry{item >> 16} << 32 | get_row_index(item);
  }

  // The result is empty if the feature is categorical, or constant within `range`.
  std::span<const Item> get_sorted_items(size_t feature_index, RowRange range) const {
    const std::span<const Item> items = get_list(feature_index + 1, range);
    return has_same_value(items.front(), items.back()) ? std::span<const Item>() : items;
  }
  // Returns the local indices in the order of the DataPartition.
  std::span<const Item> get_unsorted_items(RowRange range) const { return get_list(0, range); }

 private:
  static constexpr Item kMissingRank = 0xFFFF0000;

  std::span<const Item> get_list(size_t list_index, RowRange range) const {
    return {&items_[list_index * size() + range.begin - root_begin_], range.size()};
  }

  const TrainingSet& set_;
  const uint32_t root_begin_;
  const TrackedVector<RowIndex> row_indices_;  // Indexed by local index.
  TrackedVector<Item> items_;                  // The unsorted list, then one list per feature.
  TrackedVector<Item> right_items_;
  TrackedVector<uint8_t> goes_left_;  // Indexed by local index.
};

}  // namespace dtree::exact
