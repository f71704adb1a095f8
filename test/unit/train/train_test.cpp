#include "train/train.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "training_fixture.h"

namespace dtree::test::train_train {

TEST(TrainModel, NoRowsGiveNoModelButZeroWeightsAreAnError) {
  ThreadPool thread_pool;
  EXPECT_FALSE(
      train_model(*collect_table(make_sequence_table(Task::kRegression, {}), ""), thread_pool));
  Table table = make_sequence_table(Task::kRegression, {1});
  table.weights = {0};
  EXPECT_THROW(train_model(*collect_table(table, ""), thread_pool), Error);
}

TEST(TrainModel, ClassWeightMustNameAnExistingLabel) {
  const Table table = make_sequence_table(Task::kClassification, {0, 1});
  EXPECT_NO_THROW(
      check_weighted_labels_occur(*collect_table(table, R"("class_weight": {"1": 2})")));
  EXPECT_THROW(check_weighted_labels_occur(*collect_table(table, R"("class_weight": {"7": 2})")),
               Error);
}

TEST(TrainModel, ExceedingTheMemoryLimitThrowsAndReleasesAllMemory) {
  const Table table = make_random_table({20'000}, 1);
  const size_t initial_bytes = get_reserved_memory();
  for (const size_t limit : {10'000, 1'500'000, 2'200'000}) {
    set_memory_limit(limit);
    EXPECT_THROW(train_test_model(table, "", 2), Error) << limit;
    EXPECT_EQ(get_reserved_memory(), initial_bytes);
  }
  set_memory_limit(SIZE_MAX);
}

}  // namespace dtree::test::train_train
