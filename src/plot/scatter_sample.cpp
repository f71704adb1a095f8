#include "plot/scatter_sample.h"

#include <algorithm>
#include <bit>

namespace dtree {

double get_axis_position(const Feature& feature, FeatureValue value) {
  if (value.is_missing) return NAN;
  if (!feature.is_categorical) return convert_to_double(feature.type, value.key);
  return value.key == FeatureValue::kOtherCategory ? feature.categories.size()
                                                   : static_cast<double>(value.key);
}

ScatterSample::ScatterSample(const Model& model, size_t x_feature, std::optional<size_t> y_feature)
    : model_(model), x_feature_(x_feature), y_feature_(y_feature) {
  const std::vector<bool> is_used = model.find_used_features();
  for (const size_t axis_feature : {x_feature, y_feature.value_or(x_feature)}) {
    const Feature& feature = model.features[axis_feature];
    if (feature.is_categorical && !is_used[axis_feature] && feature.categories.size() == 0 &&
        !feature.has_infrequent_categories)
      observed_categories_.emplace(axis_feature, feature);
  }
}

FeatureValue ScatterSample::add_category(size_t feature, std::string_view text) {
  const FeatureValue value = observed_categories_.at(feature).add_category(text);
  // A new category shifts the codes of the later ones, so the extent is reset to span all codes.
  const Feature& observed = get_axis_feature(feature);
  (feature == x_feature_ ? x_extent_ : y_extent_) = {
      0, observed.categories.size() - (observed.has_infrequent_categories ? 0.0 : 1.0)};
  return value;
}

const Feature& ScatterSample::get_axis_feature(size_t feature) const {
  return observes_categories(feature) ? observed_categories_.at(feature).get_feature()
                                      : model_.features[feature];
}

double ScatterSample::compute_position(size_t feature, FeatureValue value) const {
  if (observes_categories(feature)) value = observed_categories_.at(feature).resolve_value(value);
  return get_axis_position(get_axis_feature(feature), value);
}

double ScatterSample::compute_x(std::span<const FeatureValue> values) const {
  return compute_position(x_feature_, values[x_feature_]);
}

double ScatterSample::compute_y(std::span<const FeatureValue> values, double target) const {
  return y_feature_ ? compute_position(*y_feature_, values[*y_feature_]) : target;
}

void ScatterSample::add(std::span<const FeatureValue> values, double target) {
  const double x = compute_x(values);
  const double y = compute_y(values, target);
  // With larger magnitudes, the length of an axis would overflow.
  if (!(std::abs(x) < 1e300 && std::abs(y) < 1e300)) {
    ++skipped_row_count_;
    return;
  }
  x_extent_.include(x);
  y_extent_.include(y);
  const auto count = static_cast<double>(++row_count_);
  const double deviation = x - mean_x_;
  mean_x_ += deviation / count;
  mean_y_ += (y - mean_y_) / count;
  sum_squared_x_deviations_ += deviation * (x - mean_x_);
  sum_deviation_products_ += deviation * (y - mean_y_);

  auto hash = std::bit_cast<uint64_t>(target);
  for (const FeatureValue value : values) {
    hash = XXH3_64bits_withSeed(&value.key, sizeof(Key),
                                hash + static_cast<uint64_t>(value.is_missing));
  }
  if (points_.size() == kMaxPointCount && hash > points_.rbegin()->first) return;
  Point& point = points_[hash];
  if (point.row_count++ > 0) return;
  point.values.resize(values.size());
  std::ranges::copy(values, point.values.begin());
  point.target = target;
  if (points_.size() > kMaxPointCount) points_.erase(std::prev(points_.end()));
}

std::vector<FeatureValue> ScatterSample::compute_typical_values() const {
  std::vector<FeatureValue> typical(model_.features.size(), kMissingValue);
  for (size_t feature = 0; feature < typical.size(); ++feature) {
    std::map<Key, uint64_t> row_counts;
    uint64_t present_count = 0;
    for (const auto& [hash, point] : points_) {
      if (point.values[feature].is_missing) continue;
      row_counts[point.values[feature].key] += point.row_count;
      present_count += point.row_count;
    }
    uint64_t cumulative_count = 0;
    uint64_t max_count = 0;
    for (const auto& [key, row_count] : row_counts) {
      if (model_.features[feature].is_categorical ? row_count > max_count
                                                  : 2 * cumulative_count < present_count) {
        typical[feature] = {key};
      }
      cumulative_count += row_count;
      max_count = std::max(max_count, row_count);
    }
  }
  return typical;
}

}  // namespace dtree
