#include "learner/exact/partition.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::exact_partition {

// A chunk has 16,384 rows.
TEST(ExactDataPartition, IsStableAndFindsTheAdjacentKeys) {
  for (const uint32_t row_count : {8, 16'384, 16'385}) {
    Table table = make_sequence_table(Task::kRegression, std::vector<double>(row_count));
    std::vector<double>& values = table.features[0].values;
    for (size_t row = 0; row < row_count; ++row)
      values[row] = std::array{30.0, 10.0, 40.0, 0.0, 1.0 * NAN}[row % 5];
    TrainingFixture fixture(table);
    exact::DataPartition partition(fixture.set, fixture.all_rows, fixture.thread_pool);
    exact::SplitInfo split;
    split.id.missing_left = true;
    split.max_left_key = 15;
    const exact::PartitionResult result = partition.partition_rows({0, row_count}, split);

    TrackedVector<RowIndex> expected = fixture.all_rows;
    const auto middle = std::stable_partition(expected.begin(), expected.end(), [&](RowIndex row) {
      return std::isnan(values[row]) || values[row] <= 15;
    });
    EXPECT_TRUE(std::ranges::equal(partition.get_row_indices({0, row_count}), expected));
    EXPECT_EQ(result.left_row_count, middle - expected.begin());
    EXPECT_EQ(result.max_left_key, 10);
    EXPECT_EQ(result.min_right_key, 30);
  }
}

}  // namespace dtree::test::exact_partition
