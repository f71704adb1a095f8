#include "train/folds.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "training_fixture.h"

namespace dtree::test::train_folds {

using RowList = TrackedVector<RowIndex>;

TEST(Folds, AreStratifiedByClass) {
  const TrainingFixture fixture(make_sequence_table(Task::kClassification, {1, 0, 1, 0, 1, 1}));
  const Folds folds(fixture.set, fixture.config, fixture.all_rows, 2);
  EXPECT_EQ(folds.list_validation_rows(0), (RowList{1, 0, 4}));
  EXPECT_EQ(folds.list_training_rows(0), (RowList{2, 3, 5}));
}

TEST(Folds, KeepEachGroupTogether) {
  Table table = make_sequence_table(Task::kRegression, {0, 1, 2, 3, 4, 5});
  table.features.push_back({"g", ColumnType::kInteger, {7, 8, 7, NAN, 8, 7}});
  const TrainingFixture fixture(table, R"("cv_group": "g")");
  const Folds folds(fixture.set, fixture.config, fixture.all_rows, 2);
  EXPECT_EQ(folds.list_validation_rows(0), (RowList{0, 2, 5}));
  EXPECT_EQ(folds.list_validation_rows(1), (RowList{1, 3, 4}));
}

TEST(Folds, TrainOnlyOnEarlierTimes) {
  const TrainingFixture fixture(make_sequence_table(Task::kRegression, {0, 1, 2, 3, 4, 5}),
                                R"("cv_time": "x")");
  const Folds folds(fixture.set, fixture.config, fixture.all_rows, 2);
  EXPECT_EQ(folds.list_validation_rows(0), (RowList{4, 5}));
  EXPECT_EQ(folds.list_validation_rows(1), (RowList{2, 3}));
  EXPECT_EQ(folds.list_training_rows(1), (RowList{0, 1}));
}

TEST(Folds, RequireTwoDistinctTimes) {
  const TrainingFixture fixture({Task::kRegression, {{"x", ColumnType::kInteger, {1, 1}}}, {0, 1}},
                                R"("cv_time": "x")");
  EXPECT_THROW(Folds(fixture.set, fixture.config, fixture.all_rows, 2).check_fold_count(), Error);
}

}  // namespace dtree::test::train_folds
