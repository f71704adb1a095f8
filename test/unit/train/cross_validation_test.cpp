#include "train/cross_validation.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "training_fixture.h"

namespace dtree::test::train_cross_validation {

TEST(CrossValidator, RanksCandidatesByMeanScoreWithUndefinedScoresLast) {
  TrainingFixture fixture(make_random_table({20}, 1), R"("cv": 2, "metric": "accuracy")");
  const CrossValidator validator(fixture.set, fixture.config, fixture.all_rows,
                                 fixture.thread_pool);
  const std::vector<std::vector<double>> scores{{NAN, NAN}, {0.5, 0.5}, {0.5, 1}};
  const CvResult result = validator.evaluate_candidates(
      std::vector<Options>(3), ExecutionPolicy::kSerial,
      [&](size_t candidate_index, uint32_t fold) { return scores[candidate_index][fold]; });
  EXPECT_EQ(result.best_index, 2U);
  EXPECT_EQ(result.record.candidates[0].score.mean, 0.75);
  EXPECT_EQ(result.record.candidates[0].score.standard_deviation, 0.25);
  EXPECT_TRUE(std::isnan(result.record.candidates[2].score.mean));
  EXPECT_THROW(validator.rank_candidates({{"{}", {NAN, NAN}}}), Error);
}

TEST(CrossValidator, RunsEachCandidateOnceOnEachEvaluatedFold) {
  TrainingFixture fixture(make_random_table({20}, 1));
  CrossValidator validator(fixture.set, fixture.config, fixture.all_rows, fixture.thread_pool);
  validator.limit_fold_count(2);
  std::vector<size_t> calls;
  validator.run_folds(
      2, ExecutionPolicy::kSerial,
      [&](size_t candidate_index, uint32_t fold) { calls.push_back(10 * candidate_index + fold); },
      /*max_pooled_task_count=*/3);
  EXPECT_EQ(calls, (std::vector<size_t>{0, 1, 10, 11}));
}

}  // namespace dtree::test::train_cross_validation
