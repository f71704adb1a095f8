// Ensembles spend most of their training time in accumulate_all_columns. It processes a node's rows
// in tiles of kTileRowCount rows:
//
// 1. gather_gradients discretizes the gradients of the tile into a contiguous array.
// 2. pack_bin_tiles reads 16 columns of each row from the row-major matrix, and transposes them
//    into four PackedBinTiles of four columns each.
// 3. accumulate_tile makes one pass over the tile for every four columns, so that the histograms in
//    use stay in the L1 cache. Each pass also prefetches a part of the next tile.
//
// Highway compiles the kernels for each instruction set and selects one at run time. All of them
// give the same result.
#include "learner/histogram/histogram_builder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "common/byte_io.h"
#include "learner/histogram/split_info.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/histogram/histogram_builder.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

// A HistogramBin as one SIMD vector.
using BinVector = int64_t __attribute__((vector_size(16), may_alias));
HWY_INLINE BinVector& as_vector(HistogramBin& bin) { return reinterpret_cast<BinVector&>(bin); }
HWY_INLINE BinVector as_vector(const HistogramBin& bin) {
  return reinterpret_cast<const BinVector&>(bin);
}

void gather_gradients(const GradientDiscretizer& discretizer, const GradientPair* gradients,
                      std::span<const SampleIndex> rows, HistogramBin* ordered_gradients) {
  // The stores cannot alias a local copy, so it stays in registers.
  const GradientDiscretizer local_discretizer = discretizer;
  size_t i = 0;
#if HWY_MAX_BYTES >= 32 && !HWY_HAVE_SCALABLE
  namespace hn = hwy::HWY_NAMESPACE;
  // This is discretize_pair for two rows at a time. AVX2 cannot convert to int64_t, but adding
  // kMagicNumber leaves an integer below 2^51 in the low bits of a double. Every discretized value
  // is that small if row_count_bits is at least kMinRowCountBits.
  constexpr double kMagicNumber = 0x1.8p52;
  constexpr int kMinRowCountBits = 12;
  const hn::FixedTag<float, 4> float_tag;
  const hn::Rebind<double, decltype(float_tag)> double_tag;
  const hn::RebindToSigned<decltype(double_tag)> int_tag;
  const auto broadcast_pair = [](auto tag, auto gradient, auto hessian) HWY_ATTR {
    return hn::OddEven(hn::Set(tag, hessian), hn::Set(tag, gradient));
  };
  const int row_count_bits = local_discretizer.row_count_bits;
  const auto scales =
      broadcast_pair(float_tag, local_discretizer.gradient_scale, local_discretizer.hessian_scale);
  const auto hessian_ones = broadcast_pair(int_tag, 0, 1);
  const auto shifts = broadcast_pair(int_tag, 0, row_count_bits);
  const auto magic = hn::Set(double_tag, kMagicNumber);
  // Subtracting `bias` removes the magic number and adds 1 to each hessian.
  const auto bias = hn::Sub(hn::BitCast(int_tag, magic), hessian_ones);
  const size_t simd_end = row_count_bits >= kMinRowCountBits ? rows.size() & ~size_t{1} : 0;
  for (; i < simd_end; i += 2) {
    const BinVector pairs{load<int64_t>(gradients + rows[i]),
                          load<int64_t>(gradients + rows[i + 1])};
    const auto scaled = hn::Mul(std::bit_cast<hn::Vec<decltype(float_tag)>>(pairs), scales);
    const auto biased = hn::Add(hn::PromoteTo(double_tag, hn::Trunc(scaled)), magic);
    const auto integers = hn::Sub(hn::BitCast(int_tag, biased), bias);
    hn::StoreU(hn::Or(hn::Shl(integers, shifts), hessian_ones), int_tag,
               &ordered_gradients[i].gradient);
  }
#endif
  for (; i < rows.size(); ++i)
    ordered_gradients[i] = local_discretizer.discretize_pair(gradients[rows[i]]);
}

void accumulate_column(BinReader bin_reader, std::span<const SampleIndex> rows,
                       const HistogramBin* ordered_gradients, HistogramBin* histogram) {
#pragma GCC unroll 4
  for (const SampleIndex row : rows)
    as_vector(histogram[bin_reader[row]]) += as_vector(*ordered_gradients++);
}

size_t accumulate_sparse_column(BinReader bin_reader, std::span<const SampleIndex> rows,
                                const HistogramBin* ordered_gradients, HistogramBin* histogram,
                                uint8_t* nonempty_bins) {
  BinSet seen_bins;
  for (const SampleIndex row : rows) {
    const uint8_t bin = bin_reader[row];
    as_vector(histogram[bin]) += as_vector(*ordered_gradients++);
    seen_bins.insert(bin);
  }
  size_t bin_count = 0;
  for (size_t i = 0; i < seen_bins.words.size(); ++i) {
    for (uint64_t bits = seen_bins.words[i]; bits != 0; bits &= bits - 1)
      nonempty_bins[bin_count++] = static_cast<uint8_t>(64 * i + std::countr_zero(bits));
  }
  return bin_count;
}

constexpr size_t kTileRowCount = 1024;
constexpr size_t kColumnsPerPass = sizeof(uint32_t);
constexpr size_t kPassesPerLoad = BinnedMatrix::kRowPaddingBytes / kColumnsPerPass;

// Element i holds the bin indices of row i of a tile in four columns. The element after the last
// row is read but not used.
struct alignas(64) PackedBinTile : std::array<uint32_t, kTileRowCount + 16> {};

// Transposes 16 bytes of each of `rows`, starting at `first_bin`, into four tiles.
HWY_NOINLINE void pack_bin_tiles(const uint8_t* first_bin, size_t row_stride,
                                 std::span<const SampleIndex> rows, PackedBinTile* tiles) {
  using Words = uint32_t __attribute__((vector_size(BinnedMatrix::kRowPaddingBytes)));
  const auto load_row = [=](size_t i)
                            HWY_ATTR { return load<Words>(first_bin + rows[i] * row_stride); };
  const auto interleave = [](Words a, Words b) HWY_ATTR {
    return std::pair(__builtin_shufflevector(a, b, 0, 4, 1, 5),
                     __builtin_shufflevector(a, b, 2, 6, 3, 7));
  };
  size_t i = 0;
  for (; i + 4 <= rows.size(); i += 4) {
    const auto even = interleave(load_row(i), load_row(i + 2));
    const auto odd = interleave(load_row(i + 1), load_row(i + 3));
    const auto low = interleave(even.first, odd.first);
    const auto high = interleave(even.second, odd.second);
    store(&tiles[0][i], low.first);
    store(&tiles[1][i], low.second);
    store(&tiles[2][i], high.first);
    store(&tiles[3][i], high.second);
  }
  for (; i <= rows.size(); ++i) {
    const Words words = load_row(std::min(i, rows.size() - 1));
    for (size_t pass = 0; pass < kPassesPerLoad; ++pass) tiles[pass][i] = words[pass];
  }
}

// Returns the bin index of `column` times sizeof(HistogramBin), in two instructions.
HWY_INLINE uint32_t get_bin_byte_offset(uint32_t packed_bins, size_t column) {
  const size_t byte = std::endian::native == std::endian::little ? column : 3 - column;
  const int rotation = static_cast<int>(8 * byte) - std::countr_zero(sizeof(HistogramBin));
  return std::rotr(packed_bins, rotation) & 0xFF * sizeof(HistogramBin);
}

// Rows of the next tile whose bins and gradients a pass should prefetch. There must be at most half
// as many as the current tile has rows.
struct PrefetchRequest {
  std::span<const SampleIndex> rows;
  const uint8_t* row_major_bins;
  size_t row_stride;
  const GradientPair* gradients;
};

template <size_t kColumnCount>
HWY_NOINLINE void accumulate_tile(const PackedBinTile& tile,
                                  std::span<const HistogramBin> ordered_gradients,
                                  HistogramBin* const* histograms, const PrefetchRequest prefetch) {
  std::array<char*, kColumnCount> histogram_bytes{};
#pragma GCC unroll 4
  for (size_t column = 0; column < kColumnCount; ++column)
    histogram_bytes[column] = reinterpret_cast<char*>(histograms[column]);
  // The bins are loaded one row early. Otherwise the load would wait for the addresses of the
  // preceding stores.
  uint32_t next_bins = tile[0];
  const auto accumulate_row = [&](size_t i) HWY_ATTR __attribute__((always_inline)) {
    const BinVector row_sums = as_vector(ordered_gradients[i]);
    const uint32_t packed_bins = std::exchange(next_bins, tile[i + 1]);
#pragma GCC unroll 4
    for (size_t column = 0; column < kColumnCount; ++column) {
      *reinterpret_cast<BinVector*>(histogram_bytes[column] +
                                    get_bin_byte_offset(packed_bins, column)) += row_sums;
    }
  };
  size_t i = 0;
  for (const SampleIndex row : prefetch.rows) {
    __builtin_prefetch(prefetch.row_major_bins + row * prefetch.row_stride, 0, 2);
    __builtin_prefetch(prefetch.gradients + row, 0, 2);
    accumulate_row(i++);
    accumulate_row(i++);
  }
  const size_t row_count = ordered_gradients.size();
#pragma GCC unroll 2
  for (; i < row_count; ++i) accumulate_row(i);
}

// `histograms` has one element for each column of `matrix`, followed by one for each of
// `encoded_columns`. Those are the target-encoded columns, which are not part of the matrix.
void accumulate_all_columns(const BinnedMatrix& matrix,
                            std::span<const uint8_t* const> encoded_columns,
                            const GradientDiscretizer& discretizer, const GradientPair* gradients,
                            std::span<const SampleIndex> rows, HistogramBin* const* histograms) {
  static constexpr std::array kTileKernels{accumulate_tile<1>, accumulate_tile<2>,
                                           accumulate_tile<3>, accumulate_tile<4>};
  const size_t column_count = matrix.column_count();
  const size_t pass_count = (column_count + kColumnsPerPass - 1) / kColumnsPerPass;
  alignas(64) std::array<HistogramBin, kTileRowCount> ordered_gradients;
  std::array<PackedBinTile, kPassesPerLoad> tiles;
  while (!rows.empty()) {
    const std::span<const SampleIndex> tile_rows = rows.first(std::min(kTileRowCount, rows.size()));
    rows = rows.subspan(tile_rows.size());
    // The prefetches are spread over the passes, because a burst would stall on memory bandwidth.
    const size_t prefetch_count =
        std::min(kTileRowCount, rows.size()) / std::max<size_t>(2, pass_count);
    HWY_NAMESPACE::gather_gradients(discretizer, gradients, tile_rows, ordered_gradients.data());
    for (size_t pass = 0; pass < pass_count; ++pass) {
      const size_t first_column = pass * kColumnsPerPass;
      if (pass % kPassesPerLoad == 0) {
        pack_bin_tiles(matrix.get_row(0) + first_column, matrix.row_stride(), tile_rows,
                       tiles.data());
      }
      kTileKernels[std::min(column_count - first_column, kColumnsPerPass) - 1](
          tiles[pass % kPassesPerLoad], {ordered_gradients.data(), tile_rows.size()},
          histograms + first_column,
          {rows.subspan(pass * prefetch_count, prefetch_count), matrix.get_row(0),
           matrix.row_stride(), gradients});
    }
    for (size_t i = 0; i < encoded_columns.size(); ++i) {
      HWY_NAMESPACE::accumulate_column({encoded_columns[i]}, tile_rows, ordered_gradients.data(),
                                       histograms[column_count + i]);
    }
  }
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(gather_gradients);
HWY_EXPORT(accumulate_column);
HWY_EXPORT(accumulate_sparse_column);
HWY_EXPORT(accumulate_all_columns);

NodeHistogram* HistogramPool::acquire_histogram() {
  // The pool may always grow to kMinCapacity histograms, and beyond that up to kMaxPoolBytes.
  constexpr size_t kMinCapacity = 32;
  constexpr size_t kMaxPoolBytes = size_t{32} << 20;
  if (!free_list_.empty()) {
    NodeHistogram* histogram = free_list_.back();
    free_list_.pop_back();
    return histogram;
  }
  const size_t capacity =
      std::max(kMinCapacity, kMaxPoolBytes / (histogram_size_ * sizeof(HistogramBin)));
  return histograms_.size() < capacity ? &histograms_.emplace_back(histogram_size_) : nullptr;
}

HistogramBuilder::HistogramBuilder(const EncodedFeatures& features, size_t shard_count,
                                   ThreadPool& thread_pool)
    : features_(features), thread_pool_(thread_pool), shard_histograms_(shard_count - 1) {
  for (NodeHistogram& histogram : shard_histograms_) histogram.resize(features.histogram_size());
}

void HistogramBuilder::build_shard(size_t shard, std::span<const SampleIndex> rows,
                                   const GradientDiscretizer& discretizer,
                                   NodeHistogram& histogram) {
  NodeHistogram& output = shard == 0 ? histogram : shard_histograms_[shard - 1];
  std::ranges::fill(output, HistogramBin{0, 0});
  const BinnedMatrix& matrix = features_.dataset().matrix();
  std::vector<HistogramBin*> column_histograms(matrix.column_count());
  for (size_t i = 0; i < column_histograms.size(); ++i)
    column_histograms[i] = &output[features_.get_column(i).histogram_offset];
  std::vector<const uint8_t*> encoded_columns;
  for (size_t feature_index = 0; feature_index < features_.feature_count(); ++feature_index) {
    const uint32_t column_index = features_.get_encoded_column(feature_index, label_);
    if (column_index == EncodedFeatures::kNoColumn) continue;
    const BinnedFeature& column = features_.get_column(column_index);
    column_histograms.push_back(&output[column.histogram_offset]);
    encoded_columns.push_back(column.bin_indices);
  }

  constexpr size_t kValuesPerInterruptCheck = size_t{1} << 20;
  const size_t batch_size = kValuesPerInterruptCheck / features_.feature_count();
  for (size_t begin = 0; begin < rows.size(); begin += batch_size) {
    thread_pool_.check_for_interrupts();
    const auto batch = rows.subspan(begin, std::min(batch_size, rows.size() - begin));
    HWY_DYNAMIC_DISPATCH(accumulate_all_columns)
    (matrix, encoded_columns, discretizer, gradients_, batch, column_histograms.data());
  }
}

void HistogramBuilder::merge_shards(NodeHistogram& histogram) const {
  for (const NodeHistogram& shard_histogram : shard_histograms_)
    std::ranges::transform(histogram, shard_histogram, histogram.begin(), std::plus());
}

void gather_gradients(const GradientDiscretizer& discretizer, const GradientPair* gradients,
                      std::span<const SampleIndex> rows, HistogramBin* ordered_gradients) {
  HWY_DYNAMIC_DISPATCH(gather_gradients)(discretizer, gradients, rows, ordered_gradients);
}

void accumulate_column(BinReader bin_reader, std::span<const SampleIndex> rows,
                       const HistogramBin* ordered_gradients, HistogramBin* histogram) {
  HWY_DYNAMIC_DISPATCH(accumulate_column)(bin_reader, rows, ordered_gradients, histogram);
}

size_t accumulate_sparse_column(BinReader bin_reader, std::span<const SampleIndex> rows,
                                const HistogramBin* ordered_gradients, HistogramBin* histogram,
                                uint8_t* nonempty_bins) {
  return HWY_DYNAMIC_DISPATCH(accumulate_sparse_column)(bin_reader, rows, ordered_gradients,
                                                        histogram, nonempty_bins);
}

}  // namespace dtree
#endif
