// The penalty that keeps features with many categories from winning splits by overfitting.
#pragma once

#include <algorithm>
#include <cstddef>

namespace dtree {

// Returns `gain` minus the penalty for a subset split of `group_count` >= 2 category groups (see
// UsedFeature), but at least `min_gain`. `null_gain` is the expected gain of one random split of
// the node. The best subset of g groups gains about (g - 1) * null_gain even if the feature is
// independent of the target, so the excess over a feature with two groups is subtracted, times
// `penalty_factor`.
inline double apply_cardinality_penalty(double gain, size_t group_count, double null_gain,
                                        double penalty_factor, double min_gain) {
  const double penalty = penalty_factor * static_cast<double>(group_count - 2) * null_gain;
  return std::max(min_gain, gain - penalty);
}

}  // namespace dtree
