#include "learner/exact/presorted_rows.h"

#include <algorithm>
#include <numeric>

#include "learner/data_partition.h"

namespace dtree::exact {

PresortedRows::PresortedRows(const TrainingSet& set, RowRange range,
                             std::span<const RowIndex> row_indices)
    : set_(set),
      root_begin_(range.begin),
      row_indices_(row_indices.begin(), row_indices.end()),
      items_((set.features.size() + 1) * row_indices.size()),
      right_items_(row_indices.size()),
      goes_left_(row_indices.size()) {
  std::iota(items_.data(), items_.data() + size(), 0);
}

void PresortedRows::sort_feature(size_t feature_index, Scratch& scratch) {
  const UsedFeature& feature = set_.features[feature_index];
  Item* items = &items_[(feature_index + 1) * size()];
  if (feature.is_categorical()) {
    std::fill_n(items, size(), 0);
    return;
  }
  Key* keys = reserve_scratch(scratch.keys, size());
  uint32_t* local_indices = reserve_scratch(scratch.local_indices, size());
  Item* first_missing = items + size();
  const size_t key_count = set_.gather_keys(
      feature, row_indices_,
      [=](uint32_t local_index, Key key, size_t key_index) {
        keys[key_index] = key;
        local_indices[key_index] = local_index;
      },
      [&](uint32_t local_index) { *--first_missing = kMissingRank | local_index; });
  const std::span<const SortEntry> entries = scratch.sorter.sort_indices(
      {keys, key_count}, local_indices, feature.field.kind == FieldKind::kKey32);
  for (uint32_t i = 0, rank = 0; i < key_count; ++i) {
    rank += static_cast<uint32_t>(i > 0 && !has_same_key(entries[i - 1], entries[i]));
    items[i] = rank << 16 | get_entry_index(entries[i]);
  }
}

void PresortedRows::partition_items(RowRange range, std::span<const RowIndex> left_rows) {
  // `left_rows` is a subsequence of the unsorted list, so one merge pass finds its items.
  uint8_t* goes_left = goes_left_.data();
  for (size_t match_count = 0; const Item item : get_unsorted_items(range)) {
    const bool is_left =
        get_row_index(item) == left_rows[std::min(match_count, left_rows.size() - 1)];
    goes_left[item] = static_cast<uint8_t>(is_left);
    match_count += static_cast<size_t>(is_left);
  }
  const size_t item_count = range.size();
  Item* right_items = right_items_.data();
  for (size_t list_index = 0; list_index <= set_.features.size(); ++list_index) {
    // A constant feature is constant in both children, so its local indices are never read again.
    if (list_index > 0 && get_sorted_items(list_index - 1, range).empty()) continue;
    Item* items = &items_[list_index * size() + range.begin - root_begin_];
    const size_t left_count =
        stable_partition_indices({items, item_count}, right_items,
                                 [=](Item item) { return goes_left[get_local_index(item)]; });
    std::copy_n(right_items, item_count - left_count, items + left_count);
  }
}

}  // namespace dtree::exact
