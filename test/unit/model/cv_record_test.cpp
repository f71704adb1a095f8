#include "model/cv_record.h"

#include <gtest/gtest.h>

#include <cmath>

#include "common/error.h"

namespace dtree::test::model_cv_record {

TEST(CvRecord, SummaryIgnoresUndefinedFolds) {
  const CvScore score = summarize_fold_scores(std::vector<double>{1, NAN, 5});
  EXPECT_EQ(score.mean, 3);
  EXPECT_EQ(score.standard_deviation, 2);
}

TEST(CvRecord, UndefinedScoreRanksLastAndCannotWin) {
  const CvScore undefined = summarize_fold_scores(std::vector<double>{NAN});
  EXPECT_EQ(compute_ranking_error(Metric::kAccuracy, {0.75, 0}), 0.25);
  EXPECT_EQ(compute_ranking_error(Metric::kAccuracy, undefined), HUGE_VAL);
  CvRecord record;
  record.candidates.push_back({"{}", undefined});
  EXPECT_THROW(check_score_defined(record), Error);
}

}  // namespace dtree::test::model_cv_record
