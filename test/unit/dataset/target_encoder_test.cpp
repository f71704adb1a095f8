#include "dataset/target_encoder.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::dataset_target_encoder {

Table make_table(size_t category_count, size_t class_count) {
  return make_cyclic_table(Task::kClassification, ColumnType::kText, 10 * category_count,
                           category_count, [=](size_t x) { return x % class_count; });
}

TEST(TargetEncoder, EncodesFeaturesWithOver16CategoriesOncePerClass) {
  EnsembleFixture few(make_table(16, 3));
  EXPECT_EQ(EncodedFeatures(few.dataset, few.all_rows, few.thread_pool).get_encoded_column(0, 0),
            EncodedFeatures::kNoColumn);
  EnsembleFixture many(make_table(17, 3));
  const EncodedFeatures features(many.dataset, many.all_rows, many.thread_pool);
  for (const uint32_t label : {0, 1, 2}) {
    ASSERT_EQ(features.get_encoded_column(0, label), 1 + label);
    EXPECT_EQ(features.get_column(1 + label).histogram_offset, 18);
  }
}

TEST(TargetEncoder, ARowDoesNotSeeItsOwnTarget) {
  EnsembleFixture fixture(make_table(20, 2));
  const BinnedDataset& dataset = fixture.dataset;
  const EncodedFeatures features(dataset, fixture.all_rows, fixture.thread_pool);
  const BinnedFeature& column = features.get_column(features.get_encoded_column(0, 1));
  const uint32_t prior_bin = column.infrequent_bin;
  std::set<uint8_t> seen_groups;
  for (const SampleIndex row : fixture.all_rows) {
    const bool is_first_in_group = seen_groups.insert(dataset.columns[0].bin_indices[row]).second;
    EXPECT_EQ(column.bin_indices[row] == prior_bin, is_first_in_group);
    EXPECT_EQ(column.stored_bin_indices[row] > prior_bin, dataset.labels[row] == 1);
  }
}

}  // namespace dtree::test::dataset_target_encoder
