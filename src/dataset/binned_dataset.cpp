#include "dataset/binned_dataset.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "data/key_sorter.h"
#include "dataset/bin_mapper.h"
#include "dataset/row_order.h"

namespace dtree {
namespace {

// Returns the distinct keys of `feature`, ascending. Stops as soon as there are over `max_count`.
TrackedVector<Key> collect_distinct_keys(const TrainingSet& training_set,
                                         const UsedFeature& feature, size_t max_count,
                                         ThreadPool& thread_pool) {
  // A direct-mapped cache of known keys avoids the binary search for most rows.
  constexpr int kCacheBits = 12;
  constexpr uint64_t kFibonacciHashMultiplier = 0x9E3779B97F4A7C15;
  constexpr size_t kRowsPerInterruptCheck = 65'536;
  std::vector<Key> cache(size_t{1} << kCacheBits, feature.range.min);
  TrackedVector<Key> keys{feature.range.min};
  for (size_t i = 0; i < training_set.size() && keys.size() <= max_count; ++i) {
    if (i % kRowsPerInterruptCheck == 0) thread_pool.check_for_interrupts();
    const char* row = training_set.rows.row(i);
    if (feature.field.is_missing(row)) continue;
    const Key key = feature.field.get_key(row);
    const uint64_t hash = static_cast<uint64_t>(key) * kFibonacciHashMultiplier;
    if (std::exchange(cache[hash >> (64 - kCacheBits)], key) == key) continue;
    const auto position = std::ranges::lower_bound(keys, key);
    if (position == keys.end() || *position != key) keys.insert(position, key);
  }
  return keys;
}

// A feature with at most `max_bin_count` distinct values gets a bin for each, however rare. The
// thresholds of other features come from a sample: the minimum, the maximum and the leading
// non-missing values in the order of `shuffled_rows`.
std::vector<Threshold> choose_feature_thresholds(const TrainingSet& training_set,
                                                 std::span<const RowIndex> shuffled_rows,
                                                 const UsedFeature& feature, size_t max_bin_count,
                                                 ThreadPool& thread_pool) {
  constexpr size_t kMaxSampleSize = 32'768;
  TrackedVector<Key> keys =
      collect_distinct_keys(training_set, feature, max_bin_count, thread_pool);
  if (keys.size() > max_bin_count) {
    keys = {feature.range.min, feature.range.max};
    for (size_t i = 0; i < shuffled_rows.size() && keys.size() < kMaxSampleSize; ++i) {
      const char* row = training_set.rows.row(shuffled_rows[i]);
      if (!feature.field.is_missing(row)) keys.push_back(feature.field.get_key(row));
    }
    KeySorter().sort(keys);
  }
  return find_bin_thresholds(keys, feature.type, max_bin_count);
}

template <typename T>
TrackedVector<T> permute_values(const TrackedVector<T>& values, std::span<const RowIndex> order) {
  TrackedVector<T> permuted(values.size());
  for (size_t i = 0; i < permuted.size(); ++i) permuted[i] = values[order[i]];
  return permuted;
}

}  // namespace

BinnedDataset::BinnedDataset(const TrainingSet& set, const TrainingConfig& config,
                             ThreadPool& thread_pool)
    : training_set(set),
      source_rows(shuffle_rows(set, config, thread_pool)),
      labels(permute_values(set.labels, source_rows)),
      targets(permute_values(set.targets, source_rows)),
      weights(permute_values(set.weights, source_rows)) {
  // The bound keeps the weights, and their products with gradients, from underflowing.
  constexpr double kMinWeight = 1e-250;
  const double total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights)
    weight = std::max(weight / total_weight * static_cast<double>(row_count()), kMinWeight);

  for (uint32_t feature_index = 0; feature_index < set.features.size(); ++feature_index) {
    const UsedFeature& feature = set.features[feature_index];
    if (feature.group_count > kMaxBins) continue;
    BinnedFeature& column = columns.emplace_back();
    column.feature_index = feature_index;
    column.monotone_direction = config.features[feature.model_feature_index].monotone;
    if (!feature.is_categorical()) continue;
    column.kind = BinnedFeature::Kind::kCategorical;
    column.bin_count = feature.group_count;
    if (feature.frequent_category_count < feature.group_count)
      column.infrequent_bin = feature.frequent_category_count;
  }
  const auto choose_column_bins = [&](size_t column_index) {
    BinnedFeature& column = columns[column_index];
    if (column.kind != BinnedFeature::Kind::kNumeric) return;
    column.thresholds = choose_feature_thresholds(
        set, source_rows, set.features[column.feature_index], config.options.max_bins, thread_pool);
    column.bin_count = static_cast<uint32_t>(column.thresholds.size() + 1);
  };
  thread_pool.run(columns.size(),
                  parallel_if(row_count() * columns.size() >= kMinParallelValueCount),
                  choose_column_bins);
  build_matrix(thread_pool);
}

void BinnedDataset::build_matrix(ThreadPool& thread_pool) {
  // A stride that is a power of two keeps a short row within one 64-byte cache line.
  const size_t row_stride = columns.size() < 64 ? std::bit_ceil(columns.size()) : columns.size();
  std::vector<BinnedMatrix::ColumnBinning> binnings;
  binnings.reserve(columns.size());
  for (const BinnedFeature& column : columns) {
    binnings.push_back(
        {column.feature_index, column.missing_bin(), get_threshold_keys(column.thresholds)});
  }
  matrix_ = BinnedMatrix(training_set, binnings, source_rows, row_stride, thread_pool);
  for (size_t i = 0; i < columns.size(); ++i) columns[i].bin_indices = matrix_.get_column(i);
}

SampleIndex BinnedDataset::find_max_weight_row(std::span<const SampleIndex> rows) const {
  if (weights.empty()) return rows[0];
  return std::ranges::max(rows, {}, [&](SampleIndex row) { return weights[row]; });
}

TrackedVector<RowIndex> BinnedDataset::get_source_rows(std::span<const SampleIndex> rows) const {
  TrackedVector<RowIndex> result(rows.size());
  std::ranges::transform(rows, result.begin(), [&](SampleIndex row) { return source_rows[row]; });
  return result;
}

}  // namespace dtree
