#include "dataset/binned_dataset.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::dataset_binned_dataset {

TEST(BinnedDataset, BinsTargetsAndWeightsFollowTheShuffledOrder) {
  Table table = make_cyclic_table(Task::kRegression, ColumnType::kInteger, 40, 4, std::identity());
  for (const double target : table.target) table.weights.push_back(target + 1);
  const EnsembleFixture fixture(table);
  const BinnedDataset& dataset = fixture.dataset;
  ASSERT_EQ(dataset.columns[0].bin_count, 4);
  EXPECT_FALSE(std::ranges::is_sorted(dataset.source_rows));
  for (const SampleIndex row : fixture.all_rows) {
    const double value = table.target[dataset.source_rows[row]];
    EXPECT_EQ(dataset.columns[0].bin_indices[row], value);
    EXPECT_EQ(dataset.targets[row], value);
    EXPECT_DOUBLE_EQ(dataset.get_weight(row), (value + 1) / 2.5);
  }
  EXPECT_EQ(dataset.targets[dataset.find_max_weight_row(fixture.all_rows)], 3);
}

TEST(BinnedDataset, OmitsAFeatureWithMoreGroupsThanBins) {
  for (const size_t group_count : {kMaxBins, kMaxBins + 1}) {
    const EnsembleFixture fixture(make_cyclic_table(Task::kRegression, ColumnType::kText,
                                                    5 * group_count, group_count, std::identity()));
    EXPECT_EQ(fixture.dataset.columns.size(), group_count == kMaxBins ? 1 : 0);
  }
}

}  // namespace dtree::test::dataset_binned_dataset
