#include "train/ensemble.h"

#include <numeric>

#include "model/link.h"
#include "train/cross_validation.h"
#include "train/early_stopping.h"
#include "train/ensemble_defaults.h"
#include "train/random_forest.h"
#include "train/validation_set.h"

namespace dtree {
namespace {

// Everything in this file that differs between the methods. A new method adds an instance.
struct EnsembleMethod {
  void (*apply_defaults)(const TrainingSet&, Options&);
  TrainingResult (*fit_ensemble)(const TrainingContext&);
  bool supports_early_stopping;
  // If false, a cross-validation fit reports no progress, and counts as one unit when it ends.
  bool reports_progress_per_tree;
};

constexpr EnsembleMethod kForestMethod{.apply_defaults = apply_forest_defaults,
                                       .fit_ensemble = fit_forest,
                                       .supports_early_stopping = false,
                                       .reports_progress_per_tree = true};
constexpr EnsembleMethod kBoostingMethod{.apply_defaults = apply_boosting_defaults,
                                         .fit_ensemble = fit_boosting,
                                         .supports_early_stopping = true,
                                         .reports_progress_per_tree = false};

// Fits `candidate` to the training rows of `fold`, and returns its score on the validation rows.
double score_ensemble_fold(const EnsembleMethod& method, const TrainingContext& context,
                           const Options& candidate, const Folds& folds, uint32_t fold) {
  const BinnedDataset& dataset = context.dataset;
  const TrackedVector<SampleIndex> training_rows =
      context.select_fold_rows(folds, fold, Folds::Role::kTraining);
  const TrackedVector<SampleIndex> test_rows =
      context.select_fold_rows(folds, fold, Folds::Role::kValidation);
  const TrainingResult result = method.fit_ensemble(
      {dataset, context.config, candidate, training_rows, test_rows, context.thread_pool});
  const size_t output_count = result.test_scores.size() / test_rows.size();
  const ValidationSet validation_set(dataset.training_set, dataset.get_source_rows(test_rows),
                                     candidate.metric);
  std::vector<ClassProbability> probabilities;
  return validation_set.compute_score([&](size_t i) {
    return apply_inverse_link(result.link, dataset.training_set.class_count,
                              {&result.test_scores[i * output_count], output_count}, probabilities);
  });
}

CvResult cross_validate_ensemble(const EnsembleMethod& method, const TrainingContext& context,
                                 std::span<const Options> candidates) {
  // Smaller fits run concurrently. Larger ones run in sequence, which also bounds their memory.
  constexpr size_t kMinSequentialFitRowCount = 50'000;
  const CrossValidator validator(context.dataset.training_set, context.config,
                                 context.dataset.source_rows, context.thread_pool);
  Progress& progress = context.thread_pool.progress();
  size_t work_per_fold = 0;
  for (const Options& candidate : candidates)
    work_per_fold += method.reports_progress_per_tree ? candidate.n_trees.value_or(1) : 1;
  progress.start("cross-validating", work_per_fold * validator.fold_count());
  return validator.evaluate_candidates(
      candidates, parallel_if(context.training_rows.size() < kMinSequentialFitRowCount),
      [&](size_t candidate_index, uint32_t fold) {
        const double score = score_ensemble_fold(method, context, candidates[candidate_index],
                                                 validator.folds(), fold);
        if (!method.reports_progress_per_tree) progress.advance(1);
        return score;
      });
}

// Returns the JSON options to store in the model: the defaults that `candidate` used, overridden by
// `user_options` and then by the candidate's tuned values.
std::string format_effective_options(const Options& candidate, const std::string& user_options) {
  std::map<std::string, double> defaults{{"min_samples_leaf", candidate.min_samples_leaf}};
  const auto add_default = [&](const char* name, const auto& value) {
    if (value) defaults[name] = static_cast<double>(*value);
  };
  add_default("n_trees", candidate.n_trees);
  add_default("max_leaf_nodes", candidate.max_leaf_nodes);
  add_default("max_features", candidate.max_features);
  add_default("subsample", candidate.subsample);
  add_default("learning_rate", candidate.learning_rate);
  add_default("l2", candidate.l2);
  return merge_json_objects(merge_json_objects(set_json_numbers("{}", defaults), user_options),
                            candidate.tuned_options);
}

}  // namespace

void train_ensemble(const TrainingSet& training_set, const TrainingConfig& config,
                    ThreadPool& thread_pool, Model& model) {
  const Options& options = config.options;
  const EnsembleMethod& method =
      options.method == Method::kForest ? kForestMethod : kBoostingMethod;
  std::vector<Options> candidates = options.candidates;
  if (candidates.empty()) candidates.push_back(options);
  for (Options& candidate : candidates) method.apply_defaults(training_set, candidate);

  const BinnedDataset dataset(training_set, config, thread_pool);
  TrackedVector<SampleIndex> all_rows(dataset.row_count());
  std::iota(all_rows.begin(), all_rows.end(), 0);
  const auto make_context = [&](const Options& candidate) {
    return TrainingContext{dataset, config, candidate, all_rows, {}, thread_pool};
  };

  // With early stopping, "cv_time" and "cv_group" alone only select its validation rows.
  const bool stops_early = method.supports_early_stopping && options.early_stopping;
  size_t best_index = 0;
  if (training_set.size() > 1 &&
      (options.is_cv_requested || (options.has_fold_column() && !stops_early))) {
    CvResult cv_result = cross_validate_ensemble(method, make_context(candidates[0]), candidates);
    best_index = cv_result.best_index;
    model.cv = std::move(cv_result.record);
  }

  const Options& best_candidate = candidates[best_index];
  thread_pool.progress().start("growing trees", best_candidate.n_trees.value_or(1));
  TrainingResult result = method.fit_ensemble(make_context(best_candidate));
  model.criterion =
      model.has_node_probabilities() ? best_candidate.criterion : Criterion::kSquaredError;
  model.options = format_effective_options(best_candidate, model.options);
  model.link = result.link;
  model.base_scores = std::move(result.base_scores);
  model.trees = std::move(result.trees);
  model.oob_metrics = std::move(result.oob_metrics);
}

}  // namespace dtree
