#include "dataset/training_set.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::dataset_training_set {

TEST(TrainingSet, DropsConstantFeaturesAndSortsLabels) {
  const TrainingFixture fixture({Task::kClassification,
                                 {{"constant", ColumnType::kInteger, {4, 4, 4}},
                                  {"nullable", ColumnType::kInteger, {4, NAN, 4}}},
                                 {9, 2, 5}});
  ASSERT_EQ(fixture.set.features.size(), 1U);
  EXPECT_EQ(fixture.set.features[0].model_feature_index, 1);
  EXPECT_EQ(fixture.set.labels, (TrackedVector<uint16_t>{2, 0, 1}));
}

TEST(TrainingSet, InfrequentCategoriesShareOneGroup) {
  Table table = make_sequence_table(Task::kRegression, std::vector<double>(40));
  table.features[0].type = ColumnType::kText;
  std::fill_n(table.features[0].values.begin(), 5, 0);
  const TrainingFixture fixture(table);
  const UsedFeature& feature = fixture.set.features.at(0);
  EXPECT_EQ(feature.group_count, 2U);
  EXPECT_EQ(fixture.set.get_category_group(feature, 4), 0U);
  EXPECT_EQ(fixture.set.get_category_group(feature, 5), 1U);
}

TEST(TrainingSet, BalancedClassesHaveEqualTotalWeight) {
  const TrainingFixture fixture(make_sequence_table(Task::kClassification, {0, 1, 1}),
                                R"("class_weight": "balanced")");
  EXPECT_EQ(fixture.set.weights, (TrackedVector<double>{1.5, 0.75, 0.75}));
}

}  // namespace dtree::test::dataset_training_set
