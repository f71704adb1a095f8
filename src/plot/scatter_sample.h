// Accumulates the rows of a plot: summary statistics of all rows, and a bounded sample to draw.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "common/memory.h"
#include "model/model.h"
#include "plot/observed_categories.h"

namespace dtree {

struct Extent {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

// Returns the position of a value on its axis, or NaN if it is missing. A category's position is
// its code, and kOtherCategory follows the last category.
double get_axis_position(const Feature& feature, FeatureValue value);

class ScatterSample {
 public:
  static constexpr size_t kMaxPointCount = 2000;

  struct Point {
    // This has one value per feature of the model.
    TrackedVector<FeatureValue> values;
    // This is a regression target or a label index, or NaN if it is unknown.
    double target;
    // This counts the rows that are identical to this point.
    uint64_t row_count;
  };

  // `x_feature` and `y_feature` are feature indices. Without `y_feature`, the vertical axis shows
  // the target. `model` must outlive this object.
  ScatterSample(const Model& model, size_t x_feature, std::optional<size_t> y_feature);

  // Returns true for an axis whose categories the model does not store. The values of that feature
  // must come from add_category.
  bool observes_categories(size_t feature) const { return observed_categories_.contains(feature); }
  FeatureValue add_category(size_t feature, std::string_view text);
  const Feature& get_axis_feature(size_t feature) const;

  void add(std::span<const FeatureValue> values, double target);

  const Model& model() const { return model_; }
  size_t x_feature_index() const { return x_feature_; }
  std::optional<size_t> y_feature_index() const { return y_feature_; }
  double compute_x(std::span<const FeatureValue> values) const;
  double compute_y(std::span<const FeatureValue> values, double target) const;

  uint64_t row_count() const { return row_count_; }
  uint64_t skipped_row_count() const { return skipped_row_count_; }
  const Extent& x_extent() const { return x_extent_; }
  const Extent& y_extent() const { return y_extent_; }
  const std::map<uint64_t, Point>& points() const { return points_; }

  // Evaluates the least-squares line through all rows. The result is NaN if x is constant.
  double evaluate_regression_line(double x) const {
    return mean_y_ + sum_deviation_products_ / sum_squared_x_deviations_ * (x - mean_x_);
  }

  // Returns each feature's median among the sampled points, or its most frequent category.
  std::vector<FeatureValue> compute_typical_values() const;

 private:
  double compute_position(size_t feature, FeatureValue value) const;

  const Model& model_;
  const size_t x_feature_;
  const std::optional<size_t> y_feature_;
  // The key is a feature index.
  std::map<size_t, ObservedCategories> observed_categories_;
  uint64_t row_count_ = 0;
  uint64_t skipped_row_count_ = 0;
  Extent x_extent_;
  Extent y_extent_;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double sum_squared_x_deviations_ = 0;
  double sum_deviation_products_ = 0;
  // The sample keeps the points with the smallest hashes, so it does not depend on the order of the
  // rows.
  std::map<uint64_t, Point> points_;
};

}  // namespace dtree
