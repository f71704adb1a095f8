#include "dataset/binned_matrix.h"

#include <algorithm>
#include <array>

#include "dataset/bin_mapper.h"

namespace dtree {
namespace {

// Sets tile[i] to the address in `rows` of row `first_row` + i of the matrix.
// Reordered rows are prefetched, because the hardware cannot predict their addresses.
void locate_tile_rows(const RowBuffer& rows, std::span<const RowIndex> row_order, size_t first_row,
                      std::span<const char*> tile) {
  constexpr size_t kCacheLineBytes = 64;
  if (row_order.empty()) {
    for (size_t i = 0; i < tile.size(); ++i) tile[i] = rows.row(first_row + i);
    return;
  }
  const size_t prefetch_bytes = rows.row_bytes() + kCacheLineBytes - 1;
  for (size_t i = 0; i < tile.size(); ++i) {
    tile[i] = rows.row(row_order[first_row + i]);
    for (size_t offset = 0; offset < prefetch_bytes; offset += kCacheLineBytes)
      __builtin_prefetch(tile[i] + offset);
  }
}

}  // namespace

// Rows are binned in tiles of consecutive rows. A tile stays in the cache while its columns are
// binned one by one and while the result is transposed.
BinnedMatrix::BinnedMatrix(const TrainingSet& training_set, std::span<const ColumnBinning> columns,
                           std::span<const RowIndex> row_order, size_t row_stride,
                           ThreadPool& thread_pool)
    : row_count_(training_set.size()),
      column_count_(columns.size()),
      row_stride_(row_stride),
      row_major_(row_count_ * row_stride + kRowPaddingBytes),
      column_major_(row_count_ * column_count_) {
  if (columns.empty()) return;
  TrackedVector<BinMapper> mappers;
  mappers.reserve(columns.size());
  for (const ColumnBinning& column : columns) mappers.emplace_back(column.upper_bounds);

  constexpr size_t kRowsPerTask = 8192;
  const auto bin_rows = [&](size_t task) {
    const size_t end = std::min((task + 1) * kRowsPerTask, row_count_);
    std::array<const char*, BinMapper::kTileRowCount> row_addresses{};
    for (size_t begin = task * kRowsPerTask; begin < end; begin += row_addresses.size()) {
      const std::span tile(row_addresses.data(), std::min(row_addresses.size(), end - begin));
      locate_tile_rows(training_set.rows, row_order, begin, tile);
      for (size_t i = 0; i < columns.size(); ++i) {
        mappers[i].map_rows(training_set.features[columns[i].feature_index], tile,
                            columns[i].missing_bin, &column_major_[i * row_count_ + begin]);
      }
      copy_to_row_major(begin, tile.size());
    }
  };
  thread_pool.run(row_count_ / kRowsPerTask + 1,
                  parallel_if(column_major_.size() >= kMinParallelValueCount), bin_rows);
}

void BinnedMatrix::copy_to_row_major(size_t first_row, size_t tile_row_count) {
  // The byte stores could alias row_stride_, so the loop uses a local copy.
  const size_t stride = row_stride_;
  for (size_t column = 0; column < column_count_; ++column) {
    const uint8_t* source = get_column(column) + first_row;
    uint8_t* destination = &row_major_[first_row * stride + column];
#pragma GCC unroll 8
    for (size_t i = 0; i < tile_row_count; ++i) destination[i * stride] = source[i];
  }
}

}  // namespace dtree
