#include "learner/exact/target_quantizer.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_target_quantizer {

TEST(TargetQuantizer, PureRowsGetNoQuantizer) {
  const TrainingFixture fixture(make_sequence_table(Task::kRegression, {5, 5, 7}));
  const std::span<const RowIndex> rows = fixture.all_rows;
  EXPECT_EQ(exact::TargetQuantizer::create_for_rows(fixture.set, rows.first(2), nullptr), nullptr);
}

TEST(TargetQuantizer, ChildIsRescaledOnlyAfterAnOutlierIsRemoved) {
  const RootFixture root(make_sequence_table(Task::kRegression, {1, 2, 3, 1e9}));
  const std::span<const RowIndex> rows = root.all_rows;
  EXPECT_EQ(exact::TargetQuantizer::create_for_rows(root.set, rows.last(3), root.quantizer),
            root.quantizer);
  EXPECT_NE(exact::TargetQuantizer::create_for_rows(root.set, rows.first(3), root.quantizer),
            root.quantizer);
}

TEST(TargetQuantizer, SumLayoutFollowsTheClassCount) {
  EXPECT_EQ(RootFixture(make_sequence_table(Task::kClassification, {0, 1, 1})).node_sums,
            (std::vector<int64_t>{3, 3, 2, 2}));
  EXPECT_EQ(RootFixture(make_sequence_table(Task::kClassification, {0, 2, 1, 2})).node_sums,
            (std::vector<int64_t>{4, 4, 1, 1, 2}));
}

TEST(TargetQuantizer, TwoClassCountingMatchesRowByRowSums) {
  const RootFixture root(make_random_table({40, 2}, 1));
  for (const size_t row_count : {0, 2, 3, 4, 39, 40}) {
    const auto rows = std::span(root.all_rows).first(row_count);
    std::array<int64_t, 3 * exact::kScalarSumCount> actual{};
    auto expected = actual;
    TrackedVector<uint32_t> scratch;
    root.quantizer->add_rows_to_histogram<false>(
        rows, 3, [](RowIndex row) { return row % 3; }, actual.data(), scratch);
    for (const RowIndex row : rows) {
      root.quantizer->add_row<false>(&expected[row % 3 * exact::kScalarSumCount], row);
    }
    EXPECT_EQ(actual, expected) << row_count;
  }
}

}  // namespace dtree::test::exact_target_quantizer
