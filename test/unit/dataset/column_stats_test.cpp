#include "dataset/column_stats.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::dataset_column_stats {

// A vector has up to 8 words, a missing-value bitmap covers 32 fields, and a tile has 128 rows.
TEST(ColumnStats, MatchNaiveStatsAtBoundarySizes) {
  std::mt19937 random(1);
  ThreadPool thread_pool;
  for (const size_t field_count : {1, 6, 7, 8, 33}) {
    for (const size_t row_count : {1, 128, 129}) {
      RowLayout layout;
      for (size_t i = 0; i < field_count; ++i)
        layout.add_field(i == 7 ? FieldKind::kKey64 : FieldKind::kKey32);
      RowBuffer rows(layout);
      std::vector<ColumnStats> expected(field_count);
      for (size_t row_index = 0; row_index < row_count; ++row_index) {
        char* row = rows.append();
        for (size_t i = 0; i < field_count; ++i) {
          if (i % 3 == 2 && random() % 10 == 0) {
            layout.fields[i].set_missing(row);
            ++expected[i].missing_count;
            continue;
          }
          const Key key = static_cast<int32_t>(random());
          layout.fields[i].set_key(row, key);
          expected[i].range = {std::min(expected[i].range.min, key),
                               std::max(expected[i].range.max, key)};
        }
      }
      run_with_each_instruction_set([&] {
        const std::vector<ColumnStats> actual =
            compute_column_stats(rows, layout.fields, thread_pool);
        for (size_t i = 0; i < field_count; ++i) {
          ASSERT_EQ(actual[i].missing_count, expected[i].missing_count);
          ASSERT_TRUE(actual[i].range == expected[i].range);
        }
      });
    }
  }
}

}  // namespace dtree::test::dataset_column_stats
