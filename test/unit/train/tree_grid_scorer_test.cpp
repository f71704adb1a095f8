#include "train/tree_grid_scorer.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::train_tree_grid_scorer {

// Checks that each tuned candidate has the score that it gets when it is trained alone.
void expect_independent_scores(const Table& table, const std::string& grid, double tolerance) {
  const Model tuned = train_test_model(table, R"("cv": 3, "tune": )" + grid);
  for (const auto& [options, score] : tuned.cv.value().candidates) {
    const Model single =
        train_test_model(table, R"("cv": 3, )" + options.substr(1, options.size() - 2));
    EXPECT_NEAR(score.mean, single.cv.value().candidates.at(0).score.mean, tolerance) << options;
  }
}

TEST(TreeGridScorer, TruncatedTreesScoreLikeSeparatelyGrownOnes) {
  expect_independent_scores(make_random_table({200, 3}, 1),
                            R"({"max_depth": [2, 9], "min_samples_split": [2, 30, 0.2]})", 1e-12);
}

TEST(TreeGridScorer, MinImpurityDecreaseIsExactUnderExtremeWeights) {
  Table table = make_random_table({400, 0, true}, 8);
  for (size_t row = 0; row < table.size(); ++row) table.weights[row] = row % 7 == 0 ? 1e18 : 1;
  expect_independent_scores(table, R"({"min_impurity_decrease": [0, 1e-22, 1e-18, 1e-14]})", 0);
}

}  // namespace dtree::test::train_tree_grid_scorer
