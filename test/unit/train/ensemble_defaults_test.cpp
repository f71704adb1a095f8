#include "train/ensemble_defaults.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "ensemble_fixture.h"

namespace dtree::test::train_ensemble_defaults {

TEST(EnsembleDefaults, DependOnTheTrainingSet) {
  const EnsembleFixture fixture(make_random_table({1600, 2}, 1));
  Options forest = fixture.config.options;
  apply_forest_defaults(fixture.training_set, forest);
  EXPECT_EQ(forest.n_trees, 100);
  EXPECT_EQ(forest.max_features, 4);
  EXPECT_EQ(forest.min_samples_leaf, 2);
  Options boosting = fixture.config.options;
  apply_boosting_defaults(fixture.training_set, boosting);
  EXPECT_EQ(boosting.n_trees, 2000);
  EXPECT_EQ(boosting.max_leaf_nodes, 10);
  EXPECT_EQ(boosting.learning_rate, 0.05);
  EXPECT_EQ(boosting.subsample, 0.7);
}

TEST(EnsembleDefaults, ConvertMaxFeaturesToACount) {
  const EnsembleFixture fixture(make_random_table({100, 2}, 1));
  for (const auto& [max_features, expected] :
       {std::pair(Options::kSquareRoot, 2.0), {0.01, 1}, {0.7, 3}, {99, 5}}) {
    Options options;
    options.max_features = max_features;
    apply_forest_defaults(fixture.training_set, options);
    EXPECT_EQ(options.max_features, expected);
  }
}

TEST(EnsembleDefaults, RejectTooManyBoostedTrees) {
  const EnsembleFixture fixture(make_random_table({100, 3}, 1));
  Options options;
  options.n_trees = kMaxTrees / 3 + 1;
  EXPECT_THROW(apply_boosting_defaults(fixture.training_set, options), Error);
}

}  // namespace dtree::test::train_ensemble_defaults
