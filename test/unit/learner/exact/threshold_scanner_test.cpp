#include "learner/exact/threshold_scanner.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_threshold_scanner {

exact::SplitInfo scan_first_rows(const RootFixture& root, const std::vector<Key>& keys) {
  KeySorter sorter;
  const std::vector<int64_t> missing_sums =
      root.sum_rows(std::span(root.all_rows).subspan(keys.size()));
  exact::SplitInfo best;
  exact::ThresholdScanner().scan_node(root.context, 0,
                                      sorter.sort_indices(keys, root.all_rows.data(), true),
                                      missing_sums.data(), 0, best);
  return best;
}

TEST(ThresholdScanner, SendsMissingValuesToTheBetterSide) {
  const Table table{
      Task::kClassification, {{"x", ColumnType::kInteger, {1, 2, 3, 4, NAN}}}, {0, 0, 1, 1, 0}};
  for (const char* options : {"", R"("criterion": "entropy")"}) {
    const exact::SplitInfo best = scan_first_rows(RootFixture(table, options), {1, 2, 3, 4});
    EXPECT_EQ(best.max_left_key, 2);
    EXPECT_TRUE(best.id.missing_left);
  }
}

TEST(ThresholdScanner, NeverSeparatesEqualKeys) {
  const Table table{
      Task::kClassification, {{"x", ColumnType::kInteger, {1, 1, 1, 2}}}, {0, 0, 1, 2}};
  EXPECT_EQ(scan_first_rows(RootFixture(table), {1, 1, 1, 2}).id.position, 3);
}

TEST(ThresholdScanner, SeparatesMissingFromNonMissingValues) {
  const Table table{Task::kRegression, {{"x", ColumnType::kInteger, {1, 2, NAN}}}, {0, 1, 9}};
  EXPECT_EQ(scan_first_rows(RootFixture(table), {1, 2}).max_left_key, kMaxKey);
}

}  // namespace dtree::test::exact_threshold_scanner
