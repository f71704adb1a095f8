#include "train/cross_validation.h"

#include <numeric>

namespace dtree {
namespace {

constexpr uint32_t kDefaultFoldCount = 5;

}  // namespace

CrossValidator::CrossValidator(const TrainingSet& set, const TrainingConfig& config,
                               std::span<const RowIndex> shuffled_rows, ThreadPool& thread_pool)
    : folds_(set, config, shuffled_rows, config.options.cv.value_or(kDefaultFoldCount)),
      metric_(config.options.metric),
      thread_pool_(thread_pool),
      fold_count_(folds_.fold_count()) {
  folds_.check_fold_count();
}

void CrossValidator::run_folds(size_t candidate_count, ExecutionPolicy policy, const FoldTask& task,
                               size_t max_pooled_task_count) const {
  const auto run_task = [&](size_t task_index) {
    task(task_index / fold_count_, static_cast<uint32_t>(task_index % fold_count_));
  };
  const size_t task_count = candidate_count * fold_count_;
  const size_t pooled_task_count = std::min(task_count, max_pooled_task_count);
  thread_pool_.run(pooled_task_count, policy, run_task);
  for (size_t i = pooled_task_count; i < task_count; ++i) run_task(i);
}

CvResult CrossValidator::rank_candidates(std::vector<CvCandidate> candidates) const {
  std::vector<size_t> ranking(candidates.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(
      ranking, {}, [&](size_t i) { return compute_ranking_error(metric_, candidates[i].score); });
  CvResult result{{metric_, folds_.scheme(), fold_count_, {}, {}}, ranking[0]};
  for (const size_t i : ranking) result.record.candidates.push_back(std::move(candidates[i]));
  check_score_defined(result.record);
  return result;
}

CvResult CrossValidator::evaluate_candidates(std::span<const Options> candidates,
                                             ExecutionPolicy policy,
                                             const FoldScorer& score_fold) const {
  std::vector<std::vector<double>> fold_scores(candidates.size(), std::vector<double>(fold_count_));
  run_folds(candidates.size(), policy, [&](size_t candidate_index, uint32_t fold) {
    fold_scores[candidate_index][fold] = score_fold(candidate_index, fold);
  });
  std::vector<CvCandidate> scored_candidates(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    scored_candidates[i] = {candidates[i].tuned_options, summarize_fold_scores(fold_scores[i])};
  }
  return rank_candidates(std::move(scored_candidates));
}

}  // namespace dtree
