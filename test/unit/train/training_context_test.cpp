#include "train/training_context.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::train_training_context {

TEST(TrainingContext, ResolvesFractionsOfTheRowCount) {
  EnsembleFixture fixture(make_random_table({50, 0}, 1),
                          R"("method": "boost", "min_samples_leaf": 0.25)");
  const TreeParams params = fixture.make_context().make_tree_params(200);
  EXPECT_EQ(params.min_leaf_rows, 50);
  EXPECT_EQ(params.min_split_rows, 100);
}

TEST(TrainingContext, TheRolesOfAFoldPartitionTheTrainingRows) {
  EnsembleFixture fixture(make_random_table({50, 0}, 1));
  const TrainingContext context = fixture.make_context();
  const Folds folds(fixture.training_set, fixture.config, fixture.dataset.source_rows, 5);
  const auto validation_rows = context.select_fold_rows(folds, 2, Folds::Role::kValidation);
  EXPECT_EQ(validation_rows.size(), 10);
  TrackedVector<SampleIndex> merged_rows;
  std::ranges::merge(validation_rows, context.select_fold_rows(folds, 2, Folds::Role::kTraining),
                     std::back_inserter(merged_rows));
  EXPECT_EQ(merged_rows, fixture.all_rows);
}

}  // namespace dtree::test::train_training_context
