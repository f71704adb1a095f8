// The input and the result of fitting one ensemble, either to all rows or to those of one fold.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "learner/histogram/learner.h"
#include "train/folds.h"

namespace dtree {

struct TrainingContext {
  const BinnedDataset& dataset;
  const TrainingConfig& config;
  const Options& options;  // These are the options of one candidate, with all defaults applied.
  // Both lists are ascending. `test_rows` holds the validation rows of a cross-validation fold, and
  // is otherwise empty. Early stopping takes its own validation rows from `training_rows`.
  std::span<const SampleIndex> training_rows;
  std::span<const SampleIndex> test_rows;
  ThreadPool& thread_pool;

  // The final fit returns trees. A cross-validation fit returns only the scores of `test_rows`.
  bool is_final_fit() const { return test_rows.empty(); }

  // Resolves the options that are fractions of the rows against `row_count`.
  TreeParams make_tree_params(size_t row_count) const;
  // Returns those of `training_rows` that have `role` in `fold`.
  TrackedVector<SampleIndex> select_fold_rows(const Folds& folds, uint32_t fold,
                                              Folds::Role role) const;
};

struct TrainingResult {
  Link link = Link::kIdentity;
  std::vector<double> base_scores;
  std::vector<Tree> trees;  // Only the leaves have complete statistics.
  std::string oob_metrics;  // This is a JSON object for a forest's final fit, otherwise empty.
  // These are the raw scores, indexed by position in `test_rows` * output count + output.
  TrackedVector<double> test_scores;
};

}  // namespace dtree
