// Chooses the bins of a numeric feature, and maps feature values to one-byte bin indices.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dataset/bin_lookup.h"
#include "dataset/training_set.h"

namespace dtree {

// Returns at most `max_bin_count` - 1 ascending thresholds for a non-empty sample of keys. If the
// sample has at most `max_bin_count` distinct keys, each gets a separate bin.
std::vector<Threshold> find_bin_thresholds(std::span<const Key> sorted_keys, ColumnType type,
                                           size_t max_bin_count);

// Returns the key of each threshold, which is the inclusive upper bound of the bin below it.
std::vector<Key> get_threshold_keys(std::span<const Threshold> thresholds);

class BinMapper {
 public:
  // The maximum number of rows for one call of map_rows.
  static constexpr size_t kTileRowCount = 128;

  // `upper_bounds` holds the inclusive upper bound of each bin, ascending. The last bin's may be
  // omitted. It is empty for a categorical feature.
  explicit BinMapper(std::span<const Key> upper_bounds = {});

  TrackedVector<uint8_t> map_keys(std::span<const Key> keys) const;

  // Writes the bin index of `feature` in each of `rows` to `bin_indices`. The bin of a category is
  // its category group (see UsedFeature).
  void map_rows(const UsedFeature& feature, std::span<const char* const> rows, uint32_t missing_bin,
                uint8_t* bin_indices) const;

 private:
  // These hold the bounds for 32-bit and for 64-bit fields, padded with the type's maximum.
  std::array<int32_t, kBinBoundTableSize> upper_bounds_32_;
  std::array<int64_t, kBinBoundTableSize> upper_bounds_64_;
};

}  // namespace dtree
