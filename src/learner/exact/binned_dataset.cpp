#include "learner/exact/binned_dataset.h"

#include <algorithm>
#include <array>

#include "data/key_sorter.h"

namespace dtree::exact {
namespace {

constexpr size_t kMaxSampleSize = 8192;
constexpr size_t kMinBinnedRowCount = 256;

TrackedVector<Key> sample_sorted_keys(const TrainingSet& set, const Field& field) {
  const size_t sample_size = std::min(set.size(), kMaxSampleSize);
  TrackedVector<Key> sample;
  sample.reserve(sample_size);
  for (uint64_t i = 0; i < sample_size; ++i) {
    // Multiples of the golden ratio are evenly spread, and do not align with periodic data.
    const uint64_t sampled_row = (i * 0x9E3779B9 & UINT32_MAX) * set.size() >> 32;
    const char* row = set.rows.row(sample_size == set.size() ? i : sampled_row);
    if (!field.is_missing(row)) sample.push_back(field.get_key(row));
  }
  KeySorter().sort(sample);
  return sample;
}

// Returns the upper bounds of bins that hold about `bin_size` sampled keys each. A key that occurs
// at least `bin_size` times gets a separate bin, whose rows never have to be sorted.
TrackedVector<Key> compute_max_keys(const TrackedVector<Key>& sample, KeyRange range,
                                    size_t bin_size) {
  TrackedVector<Key> max_keys;
  size_t current_size = 0;
  for (size_t begin = 0, end = 0; begin < sample.size(); begin = end) {
    const Key key = sample[begin];
    while (end < sample.size() && sample[end] == key) ++end;
    if (end - begin >= bin_size && key > range.min &&
        (max_keys.empty() || max_keys.back() < key - 1)) {
      max_keys.push_back(key - 1);
    }
    current_size += end - begin;
    if (current_size >= bin_size) {
      max_keys.push_back(key);
      current_size = 0;
    }
  }
  if (max_keys.empty() || max_keys.back() < range.max) max_keys.push_back(range.max);
  return max_keys;
}

// Increases the bin size until there are few enough bins.
TrackedVector<Key> choose_max_keys(const TrainingSet& set, const UsedFeature& feature) {
  const TrackedVector<Key> sample = sample_sorted_keys(set, feature.field);
  const size_t max_bin_count = std::clamp<size_t>(set.size() / 16, 16, kMaxBins);
  TrackedVector<Key> max_keys = compute_max_keys(sample, feature.range, 1);
  for (size_t bin_size = sample.size() / max_bin_count + 1; max_keys.size() > max_bin_count;
       bin_size += bin_size / 8 + 1) {
    max_keys = compute_max_keys(sample, feature.range, bin_size);
  }
  return max_keys;
}

}  // namespace

ExactBinnedDataset::ExactBinnedDataset(const TrainingSet& set, ThreadPool& thread_pool)
    : set_(set), column_indices_(set.features.size()), sub_bin_caches_(set.features.size()) {
  if (set.size() < kMinBinnedRowCount) return;
  for (uint32_t i = 0; i < set.features.size(); ++i) {
    if (set.features[i].group_count > kMaxBins) continue;
    column_indices_[i] = columns_.size();
    columns_.emplace_back().feature_index = i;
  }
  if (columns_.empty()) return;

  const auto choose_bins = [&](size_t column_index) {
    FeatureBins& bins = columns_[column_index];
    const UsedFeature& feature = set.features[bins.feature_index];
    bins.bin_count = feature.group_count;
    if (feature.is_categorical()) return;
    bins.min_key = feature.range.min;
    bins.max_keys = choose_max_keys(set, feature);
    bins.bin_count = static_cast<uint32_t>(bins.max_keys.size());
  };
  thread_pool.run(columns_.size(),
                  parallel_if(set.size() * columns_.size() >= kMinParallelValueCount), choose_bins);

  std::vector<BinnedMatrix::ColumnBinning> binnings;
  binnings.reserve(columns_.size());
  for (FeatureBins& bins : columns_) {
    bins.histogram_offset = static_cast<uint32_t>(total_bin_count_);
    total_bin_count_ += bins.bin_count + 1;
    numeric_column_count_ += static_cast<size_t>(bins.is_numeric());
    binnings.push_back({bins.feature_index, bins.bin_count,
                        std::vector<Key>(bins.max_keys.begin(), bins.max_keys.end())});
  }
  matrix_ = BinnedMatrix(set, binnings, /*row_order=*/{}, columns_.size(), thread_pool);
}

const uint8_t* ExactBinnedDataset::request_sub_bins(size_t column_index, size_t row_count,
                                                    ThreadPool& thread_pool) const {
  SubBinCache& cache = sub_bin_caches_[column_index];
  if (cache.is_ready) return cache.row_sub_bins.data();
  if ((cache.requested_row_count += row_count) < set_.size() / 4) return nullptr;
  if (cache.is_started.exchange(true)) return nullptr;

  const FeatureBins& bins = columns_[column_index];
  std::array<int, kMaxBins + 1> shifts{};
  std::array<uint64_t, kMaxBins + 1> min_keys{};
  for (uint32_t bin = 0; bin < bins.bin_count; ++bin) {
    shifts[bin] = bins.get_sub_bin_shift(bin);
    min_keys[bin] = static_cast<uint64_t>(bins.get_min_key(bin));
  }
  cache.row_sub_bins.resize(set_.size());
  // A missing value gets an arbitrary sub-bin, which is never read.
  dispatch_field_reader(set_.features[bins.feature_index].field, false, [&](auto reader) {
    constexpr size_t kPrefetchDistance = 32;
    const uint8_t* row_bins = get_column(column_index);
    uint8_t* row_sub_bins = cache.row_sub_bins.data();
    const size_t stride = set_.rows.row_bytes();
    const char* row = set_.rows.row(0);
    for (size_t i = 0, end = set_.size(); i < end; ++i, row += stride) {
      if (i % 65536 == 0) thread_pool.check_for_interrupts();
      if (i + kPrefetchDistance < end) {
        __builtin_prefetch(row + kPrefetchDistance * stride + reader.field.offset);
      }
      const uint8_t bin = row_bins[i];
      row_sub_bins[i] = static_cast<uint8_t>(
          (static_cast<uint64_t>(reader.get_key(row)) - min_keys[bin]) >> shifts[bin]);
    }
  });
  cache.is_ready = true;
  return cache.row_sub_bins.data();
}

}  // namespace dtree::exact
