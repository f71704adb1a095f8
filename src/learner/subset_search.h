// The exhaustive search of category subsets, for single trees and ensembles.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace dtree {

// `group_count` counts category groups (see UsedFeature). If `has_missing`, it includes the group
// of missing values, which does not count towards the limit.
inline bool can_enumerate_subsets(size_t group_count, bool has_missing) {
  constexpr size_t kMaxCategoryCount = 10;
  return group_count - static_cast<size_t>(has_missing) <= kMaxCategoryCount;
}

// Visits each partition of `groups` into two non-empty sides once, in Gray code order. The subset
// starts empty, and toggle_group(group, is_added) adds or removes one group and returns true if the
// subset is then the best so far. Moves the best subset to the front and returns its size, which is
// 0 if toggle_group never returned true.
template <typename Group, typename ToggleGroup>
size_t find_best_subset(std::span<Group> groups, ToggleGroup toggle_group) {
  uint32_t best_mask = 0;
  for (uint32_t counter = 1; counter < 1U << (groups.size() - 1); ++counter) {
    const uint32_t mask = counter ^ counter >> 1;
    const int toggled_index = std::countr_zero(counter);
    if (toggle_group(groups[toggled_index], (mask >> toggled_index & 1) != 0)) best_mask = mask;
  }
  size_t subset_size = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    if ((best_mask >> i & 1) != 0) std::swap(groups[subset_size++], groups[i]);
  }
  return subset_size;
}

}  // namespace dtree
