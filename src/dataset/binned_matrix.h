// The feature values of a training set as one-byte bin indices. The caller chooses the bins.
//
// The matrix is stored twice. Building a histogram reads all columns of a row, so it uses the
// row-major copy. Partitioning a node reads one column, which fits in the cache in the column-major
// copy.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/training_set.h"

namespace dtree {

// Reads one column's bin of a row, from a column-major (stride 1) or a row-major matrix.
struct BinReader {
  const uint8_t* data;
  size_t stride = 1;

  uint8_t operator[](uint32_t row) const { return data[row * stride]; }
};

class BinnedMatrix {
 public:
  // This many bytes may be read at any position of the row-major copy, for SIMD loads.
  static constexpr size_t kRowPaddingBytes = 16;

  struct ColumnBinning {
    uint32_t feature_index = 0;  // This is an index into TrainingSet::features.
    uint32_t missing_bin = 0;
    // Holds the inclusive upper bound of each bin, ascending. The last bin's may be omitted. It is
    // empty for a categorical feature, whose bin is its category group.
    std::vector<Key> upper_bounds{};
  };

  BinnedMatrix() = default;
  // Row i of the matrix is row `row_order[i]` of `training_set`, or row i if `row_order` is empty.
  // `row_stride` is the distance between rows in bytes, and is at least `columns.size()`.
  BinnedMatrix(const TrainingSet& training_set, std::span<const ColumnBinning> columns,
               std::span<const RowIndex> row_order, size_t row_stride, ThreadPool& thread_pool);

  size_t row_count() const { return row_count_; }
  size_t column_count() const { return column_count_; }
  size_t row_stride() const { return row_stride_; }

  const uint8_t* get_row(size_t row) const { return row_major_.data() + row * row_stride_; }
  const uint8_t* get_column(size_t column) const {
    return column_major_.data() + column * row_count_;
  }

 private:
  void copy_to_row_major(size_t first_row, size_t tile_row_count);

  size_t row_count_ = 0;
  size_t column_count_ = 0;
  size_t row_stride_ = 0;
  TrackedVector<uint8_t> row_major_;
  TrackedVector<uint8_t> column_major_;
};

}  // namespace dtree
