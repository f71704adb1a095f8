#include "dataset/row_order.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::dataset_row_order {

std::vector<double> list_shuffled_targets(const Table& table, const std::string& options) {
  TrainingFixture fixture(table, options);
  std::vector<double> targets;
  for (const RowIndex row : shuffle_rows(fixture.set, fixture.config, fixture.thread_pool)) {
    targets.push_back(table.target[row]);
  }
  return targets;
}

TEST(RowOrder, DependsOnTheSeedButNotOnTheArrivalOrder) {
  const Table table = make_random_table({20, 0, true, true, true}, 1);
  std::vector<size_t> rows(60);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = i % 20;  // Each row occurs three times.
  const std::vector<double> expected = list_shuffled_targets(table.select_rows(rows), "");
  std::ranges::reverse(rows);
  EXPECT_EQ(list_shuffled_targets(table.select_rows(rows), ""), expected);
  EXPECT_NE(list_shuffled_targets(table.select_rows(rows), R"("seed": 1)"), expected);
}

}  // namespace dtree::test::dataset_row_order
