// Fits a boosted model, and chooses its number of iterations by early stopping.
//
// The procedure depends on the number of training rows:
// - Below 3,000 rows, one validation split is too noisy. Five folds are boosted in lockstep, and
//   the sum of their validation losses selects the iteration count for a refit on all rows.
// - Below 100,000 rows, one split selects the iteration count for a refit on all rows.
// - From 100,000 rows, the model of that one split is the result, without a refit.
//
// "cv_time" always uses one split. "cv_time", "cv_group" and cross-validation fits always refit.
#pragma once

#include "train/training_context.h"

namespace dtree {

constexpr size_t kMinEarlyStoppingRowCount = 50;
// This is the default number of iterations if there are too few rows for early stopping. It also
// caps "n_trees" if a cross-validation fit has a single "cv_group" or "cv_time" value.
constexpr size_t kFallbackIterationCount = 200;

// Reports progress only if this is the final fit.
TrainingResult fit_boosting(const TrainingContext& context);

}  // namespace dtree
