// Trains a random forest or a boosted model, after cross-validation if the options request it.
#pragma once

#include "dataset/training_set.h"

namespace dtree {

// Only the leaves of the resulting trees have complete statistics. Those of the other nodes are
// computed when the encoded model is decoded.
void train_ensemble(const TrainingSet& training_set, const TrainingConfig& config,
                    ThreadPool& thread_pool, Model& model);

}  // namespace dtree
