#include "train/early_stopping.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::train_early_stopping {

size_t count_trees(const Table& table, const std::string& more_options = "") {
  return train_test_model(table, R"("method": "boost", "n_trees": 60)" + more_options).trees.size();
}

// Each value of the feature occurs once, and says nothing about the target.
Table make_noise_table(size_t row_count) {
  return make_cyclic_table(Task::kRegression, ColumnType::kDouble, row_count, row_count,
                           [](size_t x) { return Random(x).next_double(); });
}

TEST(EarlyStopping, StopsOnNoiseButNotOnSignal) {
  EXPECT_LT(count_trees(make_noise_table(300)), 20);
  EXPECT_EQ(count_trees(
                make_cyclic_table(Task::kRegression, ColumnType::kDouble, 300, 4, std::identity())),
            60);
}

TEST(EarlyStopping, IsSkippedIfDisabledOrWithTooFewRows) {
  EXPECT_EQ(count_trees(make_noise_table(300), R"(, "early_stopping": false)"), 60);
  EXPECT_EQ(count_trees(make_noise_table(kMinEarlyStoppingRowCount - 1)), 60);
}

}  // namespace dtree::test::train_early_stopping
