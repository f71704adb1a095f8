// The default hyperparameters of ensembles, which depend on the size of the training set.
#pragma once

#include "dataset/training_set.h"
#include "train/options.h"

namespace dtree {

// Each sets the options of its method that the user omitted, and converts `max_features` to a
// count.
void apply_forest_defaults(const TrainingSet& training_set, Options& options);
// This also throws if the model would have more than kMaxTrees trees.
void apply_boosting_defaults(const TrainingSet& training_set, Options& options);

}  // namespace dtree
