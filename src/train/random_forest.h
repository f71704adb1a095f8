// Random forests (Breiman, 2001).
//
// Each thread grows whole trees on bootstrap samples. A tree is fitted to the gradients of the
// squared error at a score of zero, whose gain is the decrease of the variance. For two classes
// that is equivalent to the Gini gain. More classes, and the entropy, use MulticlassSplitter.
#pragma once

#include "train/training_context.h"

namespace dtree {

// Advances the progress by one for each tree.
TrainingResult fit_forest(const TrainingContext& context);

}  // namespace dtree
