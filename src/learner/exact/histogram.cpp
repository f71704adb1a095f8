#include "learner/exact/histogram.h"

#include <algorithm>
#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/exact/histogram.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::exact::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <size_t kColumnCount>
HWY_INLINE void add_to_columns(const int64_t* row_sums, const uint8_t* const* row_bins,
                               size_t row_count, int64_t* const* column_sums, size_t first_column) {
  const hn::CappedTag<int64_t, kScalarSumCount> tag;
  std::array<int64_t*, kColumnCount> local_column_sums{};
  std::copy_n(column_sums + first_column, kColumnCount, local_column_sums.begin());
  for (size_t row = 0; row < row_count; ++row) {
    const uint8_t* bins = row_bins[row] + first_column;
    for (size_t lane = 0; lane < kScalarSumCount; lane += hn::Lanes(tag)) {
      const auto addend = hn::LoadU(tag, row_sums + kScalarSumCount * row + lane);
#pragma GCC unroll 4
      for (size_t column = 0; column < kColumnCount; ++column) {
        int64_t* sums = local_column_sums[column] + kScalarSumCount * bins[column] + lane;
        hn::StoreU(hn::Add(hn::LoadU(tag, sums), addend), tag, sums);
      }
    }
  }
}

// Adds the scalar sums of row r to bin row_bins[r][c] of column_sums[c], for all rows and columns.
void add_scalar_sums(const int64_t* row_sums, const uint8_t* const* row_bins, size_t row_count,
                     int64_t* const* column_sums, size_t column_count) {
  constexpr size_t kBlockSize = Histogram::kColumnsPerBlock;
  size_t column = 0;
  for (; column + kBlockSize <= column_count; column += kBlockSize) {
    add_to_columns<kBlockSize>(row_sums, row_bins, row_count, column_sums, column);
  }
  for (; column < column_count; ++column) {
    add_to_columns<1>(row_sums, row_bins, row_count, column_sums, column);
  }
}

}  // namespace dtree::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree::exact {
namespace {

constexpr size_t kTileRowCount = 256;
constexpr size_t kSumsPerCacheLine = 8;

}  // namespace

HWY_EXPORT(add_scalar_sums);

Histogram::Histogram(const ExactBinnedDataset& dataset, const TargetQuantizer& quantizer,
                     std::span<const RowIndex> row_indices, ThreadPool& thread_pool)
    : storage_(dataset.total_bin_count() * quantizer.sum_count() + kSumsPerCacheLine, 0),
      alignment_offset_(-reinterpret_cast<uintptr_t>(storage_.data()) / sizeof(int64_t) %
                        kSumsPerCacheLine),
      sum_count_(quantizer.sum_count()) {
  const size_t column_count = dataset.columns().size();
  const ExecutionPolicy policy =
      parallel_if(row_indices.size() * column_count >= kMinParallelValueCount);
  const size_t block_count = (column_count + kColumnsPerBlock - 1) / kColumnsPerBlock;
  const size_t task_count = std::min(thread_pool.get_usable_thread_count(policy), block_count);
  thread_pool.run(task_count, policy, [&](size_t task) {
    const size_t begin_column = block_count * task / task_count * kColumnsPerBlock;
    const size_t end_column = block_count * (task + 1) / task_count * kColumnsPerBlock;
    add_rows(dataset, quantizer, row_indices, begin_column, std::min(end_column, column_count),
             thread_pool);
  });
}

void Histogram::subtract(const Histogram& sibling) {
  int64_t* sums = &storage_[alignment_offset_];
  const int64_t* sibling_sums = &sibling.storage_[sibling.alignment_offset_];
  for (size_t i = 0, end = storage_.size() - kSumsPerCacheLine; i < end; ++i) {
    sums[i] -= sibling_sums[i];
  }
}

void Histogram::add_rows(const ExactBinnedDataset& dataset, const TargetQuantizer& quantizer,
                         std::span<const RowIndex> row_indices, size_t begin_column,
                         size_t end_column, ThreadPool& thread_pool) {
  std::vector<int64_t*> column_sums;
  column_sums.reserve(end_column - begin_column);
  for (size_t i = begin_column; i < end_column; ++i) {
    column_sums.push_back(
        &storage_[alignment_offset_ + dataset.columns()[i].histogram_offset * sum_count_]);
  }
  std::array<const uint8_t*, kTileRowCount> row_bins{};
  alignas(64) std::array<ScalarSums, kTileRowCount> row_sums;
  for (size_t begin = 0; begin < row_indices.size(); begin += kTileRowCount) {
    thread_pool.check_for_interrupts();
    const std::span<const RowIndex> tile =
        row_indices.subspan(begin, std::min(kTileRowCount, row_indices.size() - begin));
    for (size_t i = 0; i < tile.size(); ++i) {
      row_bins[i] = dataset.get_row(tile[i]) + begin_column;
      __builtin_prefetch(row_bins[i]);
      __builtin_prefetch(row_bins[i] + column_sums.size() - 1);
    }
    if (!quantizer.is_multiclass()) {
      for (size_t i = 0; i < tile.size(); ++i) row_sums[i] = quantizer.quantize_row(tile[i]);
      const auto kernel = HWY_DYNAMIC_DISPATCH(add_scalar_sums);
      kernel(row_sums[0].data(), row_bins.data(), tile.size(), column_sums.data(),
             column_sums.size());
      continue;
    }
    const size_t sum_count = sum_count_;
    for (size_t i = 0; i < tile.size(); ++i) {
      const int64_t weight = quantizer.quantize_weight(tile[i]);
      const size_t sum_index = kFirstClassWeight + quantizer.get_class_index(tile[i]);
      for (size_t column = 0; column < column_sums.size(); ++column) {
        int64_t* sums = column_sums[column] + row_bins[i][column] * sum_count;
        ++sums[kRowCount];
        sums[kWeightSum] += weight;
        sums[sum_index] += weight;
      }
    }
  }
}

}  // namespace dtree::exact
#endif
