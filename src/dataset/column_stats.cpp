// Rows are processed in tiles that stay in the cache. A vectorized pass treats each row of a tile
// as an array of 32-bit words, and computes the minimum, maximum and bitwise OR of each word. That
// gives the range of every 32-bit field, and the OR of the missing-value bitmaps tells which fields
// have a missing value. Only those, and the 64-bit and categorical fields, are read row by row.
#include "dataset/column_stats.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dataset/column_stats.cpp"
#include <hwy/foreach_target.h>  // This must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Reduces one vector of words, starting at index `word`, over all rows.
template <typename Tag>
HWY_INLINE void reduce_word_vector(Tag tag, const int32_t* rows, size_t row_count,
                                   size_t word_count, size_t word, int32_t* minima, int32_t* maxima,
                                   int32_t* or_bits) {
  auto minimum = hn::Set(tag, INT32_MAX);
  auto maximum = hn::Set(tag, INT32_MIN);
  auto bits = hn::Zero(tag);
  for (size_t row = 0; row < row_count; ++row) {
    const auto words = hn::LoadU(tag, rows + row * word_count + word);
    minimum = hn::Min(minimum, words);
    maximum = hn::Max(maximum, words);
    bits = hn::Or(bits, words);
  }
  hn::StoreU(minimum, tag, minima + word);
  hn::StoreU(maximum, tag, maxima + word);
  hn::StoreU(bits, tag, or_bits + word);
}

void compute_min_max(const int32_t* rows, size_t row_count, size_t word_count, int32_t* minima,
                     int32_t* maxima, int32_t* or_bits) {
  const hn::CappedTag<int32_t, 8> tag;
  const size_t lane_count = hn::Lanes(tag);
  if (word_count < lane_count) {
    for (size_t word = 0; word < word_count; ++word) {
      reduce_word_vector(hn::CappedTag<int32_t, 1>(), rows, row_count, word_count, word, minima,
                         maxima, or_bits);
    }
    return;
  }
  // The last vector overlaps the previous one, so that it ends with the row.
  for (size_t word = 0; word < word_count; word += lane_count) {
    reduce_word_vector(tag, rows, row_count, word_count, std::min(word, word_count - lane_count),
                       minima, maxima, or_bits);
  }
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(compute_min_max);

namespace {

// This bounds the memory, because each task has its own count for every category.
constexpr size_t kMaxStatsTaskCount = 4;

void extend_range(KeyRange& range, KeyRange other) {
  range = {std::min(range.min, other.min), std::max(range.max, other.max)};
}

void add_field_values(const RowBuffer& rows, const Field& field, size_t begin, size_t end,
                      bool has_missing, ColumnStats& stats) {
  dispatch_field_reader(field, has_missing, [&](auto reader) {
    KeyRange range = stats.range;
    uint32_t* code_counts = stats.code_counts.empty() ? nullptr : stats.code_counts.data();
    const size_t stride = rows.row_bytes();
    const char* end_row = rows.row(end);
    for (const char* row = rows.row(begin); row != end_row; row += stride) {
      if (reader.is_missing(row)) {
        ++stats.missing_count;
      } else if (code_counts != nullptr) {
        ++code_counts[reader.get_key(row)];
      } else {
        extend_range(range, {reader.get_key(row), reader.get_key(row)});
      }
    }
    stats.range = range;
  });
}

std::vector<ColumnStats> compute_partial_stats(const RowBuffer& rows,
                                               const std::vector<Field>& fields, size_t begin,
                                               size_t end) {
  std::vector<ColumnStats> stats(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].kind != FieldKind::kCode) continue;
    stats[i].code_counts.assign(rows.dictionary(fields[i]).size(), 0);
  }
  constexpr size_t kTileRowCount = 128;
  const size_t word_count = rows.row_bytes() / sizeof(int32_t);
  std::vector<int32_t> minima(word_count);
  std::vector<int32_t> maxima(word_count);
  std::vector<int32_t> or_bits(word_count);
  for (; begin < end; begin += kTileRowCount) {
    check_for_interrupts();
    const size_t tile_end = std::min(begin + kTileRowCount, end);
    const auto kernel = HWY_DYNAMIC_DISPATCH(compute_min_max);
    kernel(reinterpret_cast<const int32_t*>(rows.row(begin)), tile_end - begin, word_count,
           minima.data(), maxima.data(), or_bits.data());
    for (size_t i = 0; i < fields.size(); ++i) {
      const Field& field = fields[i];
      const bool has_missing = field.is_missing(reinterpret_cast<const char*>(or_bits.data()));
      if (field.kind == FieldKind::kKey32 && !has_missing) {
        const size_t word = field.offset / sizeof(int32_t);
        extend_range(stats[i].range, {minima[word], maxima[word]});
      } else {
        add_field_values(rows, field, begin, tile_end, has_missing, stats[i]);
      }
    }
  }
  return stats;
}

}  // namespace

std::vector<ColumnStats> compute_column_stats(const RowBuffer& rows,
                                              const std::vector<Field>& fields,
                                              ThreadPool& thread_pool) {
  const ExecutionPolicy policy = parallel_if(rows.size() * fields.size() >= kMinParallelValueCount);
  const size_t task_count =
      std::min(thread_pool.get_usable_thread_count(policy), kMaxStatsTaskCount);
  std::vector<std::vector<ColumnStats>> task_stats(task_count);
  thread_pool.run(task_count, policy, [&](size_t task) {
    task_stats[task] = compute_partial_stats(rows, fields, rows.size() * task / task_count,
                                             rows.size() * (task + 1) / task_count);
  });
  std::vector<ColumnStats> stats = std::move(task_stats[0]);
  for (size_t task = 1; task < task_count; ++task) {
    for (size_t i = 0; i < fields.size(); ++i) {
      const ColumnStats& partial = task_stats[task][i];
      stats[i].missing_count += partial.missing_count;
      extend_range(stats[i].range, partial.range);
      std::ranges::transform(stats[i].code_counts, partial.code_counts,
                             stats[i].code_counts.begin(), std::plus());
    }
  }
  return stats;
}

}  // namespace dtree
#endif
