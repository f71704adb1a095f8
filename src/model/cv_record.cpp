#include "model/cv_record.h"

#include <array>
#include <cmath>

#include "common/error.h"

namespace dtree {

std::string_view get_name(FoldScheme scheme) {
  constexpr auto kNames = std::to_array({"shuffled", "stratified", "group", "time"});
  return kNames.at(static_cast<size_t>(scheme));
}

CvScore summarize_fold_scores(std::span<const double> fold_scores) {
  double defined_count = 0;
  double sum = 0;
  for (const double score : fold_scores) {
    if (std::isnan(score)) continue;
    ++defined_count;
    sum += score;
  }
  if (defined_count == 0) return {NAN, NAN};
  double sum_of_squares = 0;
  for (const double score : fold_scores) {
    if (!std::isnan(score))
      sum_of_squares += (score - sum / defined_count) * (score - sum / defined_count);
  }
  return {sum / defined_count, std::sqrt(sum_of_squares / defined_count)};
}

double compute_ranking_error(Metric metric, CvScore score) {
  return std::isnan(score.mean) ? HUGE_VAL : convert_score_to_error(metric, score.mean);
}

void check_score_defined(const CvRecord& record) {
  if (!std::isnan(record.candidates[0].score.mean)) return;
  throw Error(ErrorCode::kInvalidArgument, "the metric \"{}\" is undefined on every fold",
              get_name(record.metric))
      .with_detail("The metric requires validation rows with at least 2 distinct target values.")
      .with_hint("Use fewer folds, or the default metric.");
}

}  // namespace dtree
