// Chooses the hyperparameters of a single tree by a cross-validated grid search.
#pragma once

#include "learner/exact/binned_dataset.h"
#include "model/cv_record.h"
#include "train/config.h"

namespace dtree {

// Together with the rows, these determine a tree.
struct TreeHyperparams {
  Options options;       // ccp_alpha holds the chosen value, even if the option was "cv".
  double smoothing = 0;  // The argument of apply_shrinkage(), or 0 for none.
};

struct TreeSearchResult {
  TreeHyperparams hyperparams;
  CvRecord record;
};

// `set` must have at least two rows.
TreeSearchResult search_tree_hyperparams(const TrainingSet& set,
                                         const exact::ExactBinnedDataset& dataset,
                                         const TrainingConfig& config, ThreadPool& thread_pool);

}  // namespace dtree
