#include "learner/exact/presorted_rows.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::exact_presorted_rows {

TEST(PresortedRows, BothChildrenStaySortedWithMissingValuesLast) {
  const TrainingFixture fixture(
      {Task::kRegression, {{"x", ColumnType::kInteger, {5, NAN, 3, 9, 1, 4}}}, {0, 1, 2, 3, 4, 5}});
  exact::PresortedRows presorted(fixture.set, {10, 16}, fixture.all_rows);
  exact::PresortedRows::Scratch scratch;
  presorted.sort_feature(0, scratch);
  const auto list_rows = [&](exact::RowRange range) {
    std::vector<RowIndex> rows;
    for (const auto item : presorted.get_sorted_items(0, range)) {
      rows.push_back(presorted.get_row_index(item));
    }
    return rows;
  };
  EXPECT_EQ(list_rows({10, 16}), (std::vector<RowIndex>{4, 2, 5, 0, 3, 1}));
  presorted.partition_items({10, 16}, std::vector<RowIndex>{0, 1, 2});
  EXPECT_EQ(list_rows({10, 13}), (std::vector<RowIndex>{2, 0, 1}));
  EXPECT_EQ(list_rows({13, 16}), (std::vector<RowIndex>{4, 5, 3}));
}

}  // namespace dtree::test::exact_presorted_rows
