#include "dataset/bin_mapper.h"

#include <algorithm>
#include <numeric>

namespace dtree {
namespace {

// Groups consecutive keys into bins that weigh about `bin_weight` each. Returns the index of the
// first key of every bin except the first.
std::vector<size_t> find_bin_starts(std::span<const double> key_weights, double bin_weight) {
  std::vector<size_t> bin_starts;
  double accumulated_weight = 0;
  for (size_t i = 1; i < key_weights.size(); ++i) {
    accumulated_weight += key_weights[i - 1];
    if (accumulated_weight + key_weights[i] / 2 < bin_weight) continue;
    bin_starts.push_back(i);
    accumulated_weight = 0;
  }
  return bin_starts;
}

// Approximates the smallest bin weight that gives at most `max_bin_count` bins, by bisection.
double find_bin_weight(std::span<const double> key_weights, size_t max_bin_count) {
  constexpr int kBisectionCount = 10;
  if (key_weights.size() <= max_bin_count) return 0;
  const double total_weight = std::accumulate(key_weights.begin(), key_weights.end(), 0.0);
  double low = 0;
  double high = 4 * total_weight / static_cast<double>(max_bin_count - 1);
  for (int i = 0; i < kBisectionCount; ++i) {
    const double middle = (low + high) / 2;
    (find_bin_starts(key_weights, middle).size() < max_bin_count ? high : low) = middle;
  }
  return high;
}

}  // namespace

// The bins are a blend of equal-frequency and equal-width bins. The weight of a distinct key is its
// number of occurrences plus a term proportional to its distance from the previous key. That term
// gives bins to long tails, which hold few rows but often the largest targets.
std::vector<Threshold> find_bin_thresholds(std::span<const Key> sorted_keys, ColumnType type,
                                           size_t max_bin_count) {
  const auto to_finite_value = [&](Key key) {
    return std::clamp(convert_to_double(type, key), -1e300, 1e300);
  };
  const double range = to_finite_value(sorted_keys.back()) - to_finite_value(sorted_keys.front());
  const double range_weight = range > 0 ? static_cast<double>(sorted_keys.size()) / 2 : 0;
  std::vector<Key> distinct_keys;
  std::vector<double> key_weights;
  for (const Key key : sorted_keys) {
    if (!distinct_keys.empty() && key == distinct_keys.back()) {
      ++key_weights.back();
      continue;
    }
    const double range_fraction =
        distinct_keys.empty() || range == 0
            ? 0
            : (to_finite_value(key) - to_finite_value(distinct_keys.back())) / range;
    key_weights.push_back(1 + range_weight * range_fraction);
    distinct_keys.push_back(key);
  }

  const std::vector<size_t> bin_starts =
      find_bin_starts(key_weights, find_bin_weight(key_weights, max_bin_count));
  std::vector<Threshold> thresholds(bin_starts.size());
  std::ranges::transform(bin_starts, thresholds.begin(), [&](size_t start) {
    return compute_midpoint(type, distinct_keys[start - 1], distinct_keys[start]);
  });
  return thresholds;
}

std::vector<Key> get_threshold_keys(std::span<const Threshold> thresholds) {
  std::vector<Key> keys(thresholds.size());
  std::ranges::transform(thresholds, keys.begin(), &Threshold::key);
  return keys;
}

BinMapper::BinMapper(std::span<const Key> upper_bounds) {
  upper_bounds_32_.fill(INT32_MAX);
  upper_bounds_64_.fill(INT64_MAX);
  std::ranges::copy(upper_bounds, upper_bounds_32_.begin());
  std::ranges::copy(upper_bounds, upper_bounds_64_.begin());
}

TrackedVector<uint8_t> BinMapper::map_keys(std::span<const Key> keys) const {
  TrackedVector<uint8_t> bin_indices(keys.size());
  find_bins(upper_bounds_64_.data(), keys.data(), keys.size(), bin_indices.data());
  return bin_indices;
}

void BinMapper::map_rows(const UsedFeature& feature, std::span<const char* const> rows,
                         uint32_t missing_bin, uint8_t* bin_indices) const {
  if (feature.is_categorical()) {
    for (const char* row : rows)
      *bin_indices++ = static_cast<uint8_t>(feature.get_category_group(row));
    return;
  }
  dispatch_field_reader(feature.field, feature.has_missing, [&](auto reader) {
    using StoredKey = typename decltype(reader)::Stored;
    std::array<StoredKey, kTileRowCount> keys;
    for (size_t i = 0; i < rows.size(); ++i) keys[i] = reader.get_key(rows[i]);
    if constexpr (sizeof(StoredKey) == sizeof(int32_t)) {
      find_bins(upper_bounds_32_.data(), keys.data(), rows.size(), bin_indices);
    } else {
      find_bins(upper_bounds_64_.data(), keys.data(), rows.size(), bin_indices);
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      if (reader.is_missing(rows[i])) bin_indices[i] = static_cast<uint8_t>(missing_bin);
    }
  });
}

}  // namespace dtree
