// Trains a single CART tree: searches its hyperparameters if necessary, then fits it to all rows.
#pragma once

#include "dataset/training_set.h"

namespace dtree {

// Adds the tree and its cross-validation record to `model`.
void train_tree(const TrainingSet& set, const TrainingConfig& config, ThreadPool& thread_pool,
                Model& model);

}  // namespace dtree
