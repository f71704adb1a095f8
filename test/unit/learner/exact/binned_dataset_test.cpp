#include "learner/exact/binned_dataset.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::exact_binned_dataset {

TEST(ExactBinnedDataset, SmallTableHasNoColumns) {
  TrainingFixture fixture(make_random_table({255}, 1));
  EXPECT_TRUE(exact::ExactBinnedDataset(fixture.set, fixture.thread_pool).columns().empty());
}

TEST(ExactBinnedDataset, EachKeyLiesInItsBinAndSubBin) {
  TrainingFixture fixture(make_random_table({600, 2, false, true}, 1));
  const exact::ExactBinnedDataset dataset(fixture.set, fixture.thread_pool);
  ASSERT_EQ(dataset.columns().size(), 5U);
  for (size_t column = 0; column < dataset.columns().size(); ++column) {
    const exact::FeatureBins& bins = dataset.columns()[column];
    EXPECT_EQ(dataset.request_sub_bins(column, 149, fixture.thread_pool), nullptr);
    const uint8_t* sub_bins = dataset.request_sub_bins(column, 1, fixture.thread_pool);
    ASSERT_NE(sub_bins, nullptr);
    for (const RowIndex row : fixture.all_rows) {
      const FeatureValue value = fixture.set.get_value(row, column);
      const uint8_t bin = dataset.get_column(column)[row];
      ASSERT_EQ(dataset.get_row(row)[column], bin);
      ASSERT_EQ(bin == bins.bin_count, value.is_missing);
      if (value.is_missing) continue;
      const uint64_t offset = static_cast<uint64_t>(value.key) - bins.get_min_key(bin);
      ASSERT_LE(offset, bins.get_key_span(bin));
      ASSERT_EQ(sub_bins[row], offset >> bins.get_sub_bin_shift(bin));
    }
  }
}

}  // namespace dtree::test::exact_binned_dataset
