// Converts a model's raw scores to a prediction.
#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace dtree {

// `raw_scores` has one score per output, and `class_count` is 0 for a regressor. For a classifier,
// the result points into `probabilities`, which is overwritten.
Prediction apply_inverse_link(Link link, size_t class_count, std::span<const double> raw_scores,
                              std::vector<ClassProbability>& probabilities);

}  // namespace dtree
