// Computes the rectangles of a plot in which the prediction is constant, with the features that are
// not on an axis held at fixed values.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "plot/scatter_sample.h"

namespace dtree {

constexpr uint32_t kMaxAxisCategories = 100;

struct Region {
  // This is the regression value, or the probability of the second label.
  double value;
  uint32_t label;
  Extent x;
  Extent y;
};

// Throws if `feature` has more than kMaxAxisCategories categories.
void check_axis_category_count(const Feature& feature);

// `x_feature` and `y_feature` are feature indices. Without `y_feature`, each Region::y is
// unbounded. `fixed_values` has one value per feature. An ensemble with many thresholds is
// approximated on a coarser grid.
std::vector<Region> compute_regions(const Model& model, size_t x_feature,
                                    std::optional<size_t> y_feature,
                                    std::span<const FeatureValue> fixed_values);

}  // namespace dtree
