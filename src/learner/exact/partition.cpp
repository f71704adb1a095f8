#include "learner/exact/partition.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "learner/data_partition.h"

namespace dtree::exact {
namespace {

constexpr uint32_t kChunkRowCount = 1 << 14;
// This is below kMinParallelValueCount because each row is a random memory access.
constexpr size_t kMinParallelPartitionRowCount = 25'000;

// Compares keys with a threshold, and records the nearest key on each side.
class AdjacentKeyTracker {
 public:
  explicit AdjacentKeyTracker(Key threshold) : threshold_(threshold) {}

  // Returns true if `key` goes left.
  bool route_key(Key key) {
    // The unsigned distance wraps around for a key on the other side, so no branch is needed.
    const uint64_t distance = static_cast<uint64_t>(threshold_) - static_cast<uint64_t>(key);
    min_left_distance_ = std::min(min_left_distance_, distance);
    min_right_distance_ = std::min(min_right_distance_, ~distance);
    right_key_count_ += static_cast<uint32_t>(key > threshold_);
    return key <= threshold_;
  }

  PartitionResult make_result(uint32_t left_row_count) const {
    PartitionResult result{left_row_count};
    const auto left_key = static_cast<Key>(static_cast<uint64_t>(threshold_) - min_left_distance_);
    if (left_key <= threshold_) result.max_left_key = left_key;
    result.has_right_key = right_key_count_ > 0;
    if (result.has_right_key) {
      result.min_right_key = static_cast<Key>(threshold_ + min_right_distance_ + 1);
    }
    return result;
  }

 private:
  Key threshold_;
  uint64_t min_left_distance_ = UINT64_MAX;
  uint64_t min_right_distance_ = UINT64_MAX;  // Measured from threshold_ + 1.
  uint32_t right_key_count_ = 0;
};

}  // namespace

DataPartition::DataPartition(const TrainingSet& set, TrackedVector<RowIndex> row_indices,
                             ThreadPool& thread_pool)
    : set_(set),
      thread_pool_(thread_pool),
      row_indices_(std::move(row_indices)),
      right_rows_(row_indices_.size()),
      group_masks_(thread_pool.get_thread_count()) {}

// Partitions each chunk separately, then concatenates the left rows and the right rows.
PartitionResult DataPartition::partition_rows(RowRange range, const SplitInfo& split) {
  const UsedFeature& feature = set_.features[split.id.feature_index];
  TrackedVector<uint8_t>& group_mask = group_masks_[ThreadPool::get_thread_index()];
  const auto set_left_group_flags = [&](bool value) {
    if (!feature.is_categorical()) return;
    if (group_mask.size() <= feature.group_count) group_mask.resize(feature.group_count + 1, 0);
    for (const uint32_t group : split.left_groups) group_mask[group] = static_cast<uint8_t>(value);
    group_mask[feature.group_count] = static_cast<uint8_t>(value && split.id.missing_left);
  };
  const auto get_chunk = [&](size_t chunk_index) {
    const auto begin = static_cast<uint32_t>(range.begin + chunk_index * kChunkRowCount);
    return RowRange{begin, std::min(begin + kChunkRowCount, range.end)};
  };

  // A small node avoids the allocation and the thread pool, which would dominate its time.
  PartitionResult single_result;
  std::vector<PartitionResult> result_storage;
  std::span<PartitionResult> chunk_results(&single_result, 1);
  set_left_group_flags(true);
  if (range.size() <= kChunkRowCount) {
    single_result = partition_chunk(range, split, group_mask.data());
  } else {
    result_storage.resize((range.size() + kChunkRowCount - 1) / kChunkRowCount);
    chunk_results = result_storage;
    thread_pool_.run(chunk_results.size(),
                     parallel_if(range.size() >= kMinParallelPartitionRowCount), [&](size_t i) {
                       chunk_results[i] = partition_chunk(get_chunk(i), split, group_mask.data());
                     });
  }
  set_left_group_flags(false);

  PartitionResult result;
  for (const PartitionResult& chunk_result : chunk_results) {
    result.left_row_count += chunk_result.left_row_count;
    result.max_left_key = std::max(result.max_left_key, chunk_result.max_left_key);
    result.min_right_key = std::min(result.min_right_key, chunk_result.min_right_key);
    result.has_right_key |= chunk_result.has_right_key;
  }
  RowIndex* output = &row_indices_[range.begin] + chunk_results[0].left_row_count;
  for (size_t i = 1; i < chunk_results.size(); ++i) {
    const uint32_t left_count = chunk_results[i].left_row_count;
    std::memmove(output, &row_indices_[get_chunk(i).begin], left_count * sizeof(RowIndex));
    output += left_count;
  }
  for (size_t i = 0; i < chunk_results.size(); ++i) {
    const RowRange chunk = get_chunk(i);
    output = std::copy_n(&right_rows_[chunk.begin], chunk.size() - chunk_results[i].left_row_count,
                         output);
  }
  return result;
}

void DataPartition::sort_row_indices(RowRange range) {
  std::span<RowIndex> rows(&row_indices_[range.begin], range.size());
  if (rows.size() > kChunkRowCount && !std::ranges::is_sorted(rows)) sort_interruptibly(rows);
}

PartitionResult DataPartition::partition_chunk(RowRange range, const SplitInfo& split,
                                               const uint8_t* group_goes_left) {
  const UsedFeature& feature = set_.features[split.id.feature_index];
  const std::span<RowIndex> rows(&row_indices_[range.begin], range.size());
  RowIndex* right_rows = &right_rows_[range.begin];
  const SplitBins bins = split.bins;
  const auto get_row_data = [first_row = set_.rows.row(0), row_bytes = set_.rows.row_bytes()](
                                RowIndex row) { return first_row + row * row_bytes; };
  BinMask bin_goes_left{};
  const auto partition_by_bin = [&] {
    return static_cast<uint32_t>(
        partition_by_bin_mask({bins.row_bins}, bin_goes_left, rows, rows.data(), right_rows));
  };
  if (feature.is_categorical()) {
    if (bins.row_bins == nullptr) {
      return {stable_partition_indices(rows, right_rows, [&](RowIndex row) {
        return group_goes_left[set_.get_category_group(feature, row)];
      })};
    }
    std::copy_n(group_goes_left, feature.group_count + 1, bin_goes_left.begin());
    return {partition_by_bin()};
  }

  AdjacentKeyTracker tracker(split.max_left_key);
  const Field field = feature.field;
  const bool missing_left = split.id.missing_left;
  if (bins.row_bins == nullptr) {
    return tracker.make_result(stable_partition_indices(rows, right_rows, [&](RowIndex row) {
      const char* row_data = get_row_data(row);
      return field.is_missing(row_data) ? missing_left : tracker.route_key(field.get_key(row_data));
    }));
  }
  std::fill_n(bin_goes_left.begin(), bins.lower_bin + 1, 1);
  bin_goes_left[bins.missing_bin] = static_cast<uint8_t>(missing_left);
  if (bins.adjacent_keys) {
    const auto [left_key, right_key] = *bins.adjacent_keys;
    return {partition_by_bin(), left_key, right_key, right_key > left_key};
  }
  // Only the rows in the bins next to the threshold have their keys read.
  constexpr uint8_t kCompareKey = 2;
  std::fill(&bin_goes_left[bins.lower_bin], &bin_goes_left[bins.upper_bin + 1], kCompareKey);
  return tracker.make_result(
      stable_partition_indices(rows, right_rows, [&](RowIndex row) -> uint8_t {
        const uint8_t goes_left = bin_goes_left[bins.row_bins[row]];
        if (goes_left != kCompareKey) [[likely]]
          return goes_left;
        return static_cast<uint8_t>(tracker.route_key(field.get_key(get_row_data(row))));
      }));
}

}  // namespace dtree::exact
