// The hyperparameter values that cross-validation tries for a single tree, including those of
// automatic sizing.
#pragma once

#include <span>
#include <vector>

#include "dataset/training_set.h"
#include "model/cv_record.h"
#include "train/options.h"

namespace dtree {

// One set of growth options, with a grid of the smoothing and pruning values that can be applied
// to the grown tree.
struct TreeGrid {
  size_t candidate_index;  // The candidate of the option "tune" that this grid belongs to.
  Options options;
  std::vector<double> smoothings;  // Arguments of apply_shrinkage(), or 0 for none.
  std::vector<double> alphas;      // Values of ccp_alpha, ascending.
  // Each fold has one score per grid point, at smoothing_index * alphas.size() + alpha_index.
  std::vector<std::vector<double>> fold_scores{};

  CvScore summarize_scores(size_t smoothing_index, size_t alpha_index) const;
};

// Under automatic sizing, cross-validation chooses min_samples_leaf (the leaf size), ccp_alpha and
// the smoothing. It applies if `options` has no size limit and there are enough rows.
bool should_size_automatically(const Options& options, size_t row_count);

// Returns one grid per candidate, or under automatic sizing one per candidate and leaf size.
std::vector<TreeGrid> build_tree_grids(const TrainingSet& set, std::span<const Options> candidates,
                                       ThreadPool& thread_pool);

}  // namespace dtree
