#include "train/early_stopping.h"

#include <deque>

#include "train/gradient_boosting.h"

namespace dtree {
namespace {

constexpr size_t kMinSingleSplitRowCount = 3000;
constexpr size_t kMinNoRefitRowCount = 100'000;

void start_progress_stage(const TrainingContext& context, const char* stage,
                          size_t iteration_count) {
  if (context.is_final_fit()) context.thread_pool.progress().start(stage, iteration_count);
}

void advance_progress(const TrainingContext& context, size_t iteration_count) {
  if (context.is_final_fit()) context.thread_pool.progress().advance(iteration_count);
}

TrainingResult fit_fixed_iterations(const TrainingContext& context, size_t iteration_count) {
  start_progress_stage(context, "boosting", iteration_count);
  Booster booster(context, {context.training_rows.begin(), context.training_rows.end()},
                  {context.test_rows.begin(), context.test_rows.end()}, context.is_final_fit());
  for (size_t i = 0; i < iteration_count; ++i) {
    booster.run_iteration();
    advance_progress(context, 1);
  }
  return std::move(booster).take_result(iteration_count);
}

// The validation rows are one fold: a fifth of a small training set, a tenth of a larger one, and
// about kMaxValidationRowCount rows of a very large one.
uint32_t choose_early_stopping_fold_count(size_t row_count) {
  constexpr size_t kMaxValidationRowCount = 30'000;
  const size_t min_fold_count = row_count < 20'000 ? 5 : 10;
  return static_cast<uint32_t>(
      std::clamp(row_count / kMaxValidationRowCount, min_fold_count, kMaxFolds));
}

struct FoldBooster {
  FoldBooster(const TrainingContext& context, const Folds& folds, uint32_t fold, bool keeps_trees)
      : validation_rows(context.select_fold_rows(folds, fold, Folds::Role::kValidation)),
        booster(context, context.select_fold_rows(folds, fold, Folds::Role::kTraining),
                validation_rows, keeps_trees) {}

  void run_until(size_t iteration_count) {
    while (validation_losses.size() < iteration_count) {
      booster.run_iteration();
      validation_losses.push_back(booster.compute_loss(validation_rows));
    }
  }

  TrackedVector<SampleIndex> validation_rows;
  Booster booster;
  std::vector<double> validation_losses;  // This has one element per iteration.
};

// Returns the number of iterations that minimizes the sum of the folds' validation losses.
size_t find_best_iteration_count(const TrainingContext& context,
                                 std::deque<FoldBooster>& fold_boosters) {
  constexpr size_t kIterationsPerTask = 10;
  constexpr size_t kMinParallelFoldRowCount = 100;
  // The loss of separable classes decreases forever, so an improvement must exceed this fraction of
  // the first loss.
  constexpr double kRelativeClassifierTolerance = 1e-4;
  const size_t max_iteration_count = context.options.n_trees.value_or(1);
  const auto early_stopping_rounds =
      static_cast<size_t>(std::clamp(3 / context.options.learning_rate.value_or(1), 20.0, 1000.0));
  start_progress_stage(context, "boosting, until held-out rows stop improving",
                       max_iteration_count);
  size_t best_count = 0;
  double best_loss = HUGE_VAL;
  double tolerance = 0;
  size_t iteration = 0;
  while (iteration < std::min(max_iteration_count, best_count + early_stopping_rounds)) {
    const size_t end = std::min(iteration + kIterationsPerTask, max_iteration_count);
    context.thread_pool.run(fold_boosters.size(),
                            parallel_if(context.training_rows.size() >= kMinParallelFoldRowCount),
                            [&](size_t fold) { fold_boosters[fold].run_until(end); });
    advance_progress(context, end - iteration);
    for (; iteration < end; ++iteration) {
      double loss = 0;
      for (const FoldBooster& fold : fold_boosters) loss += fold.validation_losses[iteration];
      if (iteration == 0 && context.dataset.training_set.class_count > 0)
        tolerance = loss * kRelativeClassifierTolerance;
      if (iteration == 0 || loss < best_loss - tolerance) {
        best_loss = loss;
        best_count = iteration + 1;
      }
    }
  }
  return best_count;
}

}  // namespace

TrainingResult fit_boosting(const TrainingContext& context) {
  const size_t row_count = context.training_rows.size();
  const size_t max_iteration_count = context.options.n_trees.value_or(1);
  if (!context.options.early_stopping || row_count < kMinEarlyStoppingRowCount)
    return fit_fixed_iterations(context, max_iteration_count);

  const Folds folds(context.dataset.training_set, context.config,
                    context.dataset.get_source_rows(context.training_rows),
                    choose_early_stopping_fold_count(row_count));
  // The rows of a cross-validation fit may have a single group or time, which is not an error.
  if (context.is_final_fit()) folds.check_fold_count();
  if (folds.fold_count() == 0)
    return fit_fixed_iterations(context, std::min(max_iteration_count, kFallbackIterationCount));

  // With "cv_time" the validation rows are the most recent, and with "cv_group" they are whole
  // groups. Neither is a random sample, so the model is always refitted on all rows.
  const bool is_time_split = folds.scheme() == FoldScheme::kTime;
  const bool skips_refit = context.is_final_fit() && row_count >= kMinNoRefitRowCount &&
                           !is_time_split && folds.scheme() != FoldScheme::kGroup;
  const uint32_t used_fold_count =
      row_count < kMinSingleSplitRowCount && !is_time_split ? folds.fold_count() : 1;
  std::deque<FoldBooster> fold_boosters;
  for (uint32_t fold = 0; fold < used_fold_count; ++fold)
    fold_boosters.emplace_back(context, folds, fold, skips_refit);
  const size_t iteration_count = find_best_iteration_count(context, fold_boosters);
  if (skips_refit) return std::move(fold_boosters[0].booster).take_result(iteration_count);
  fold_boosters.clear();
  return fit_fixed_iterations(context, iteration_count);
}

}  // namespace dtree
