#include "plot/decision_regions.h"

#include <set>

#include "common/error.h"
#include "common/interrupt.h"
#include "explain/condition.h"
#include "predict/predictor.h"

namespace dtree {
namespace {

constexpr Extent kUnboundedExtent{-HUGE_VAL, HUGE_VAL};

double get_threshold_position(const Feature& feature, Threshold threshold) {
  return convert_to_double(feature.type, threshold.key) + (threshold.adds_half ? 0.5 : 0);
}

Region make_region(const Model& model, const Prediction& prediction, Extent x, Extent y) {
  if (!model.is_classifier()) return {prediction.value, 0, x, y};
  return {find_probability(prediction.probabilities, 1),
          model.predict_label(prediction.probabilities), x, y};
}

// Returns the parts of the axis of `axis_feature` that satisfy `conditions`.
std::vector<Extent> find_allowed_extents(const Model& model, std::span<const Condition> conditions,
                                         std::optional<size_t> axis_feature) {
  const auto condition = std::ranges::find(conditions, axis_feature, &Condition::feature_index);
  if (condition == conditions.end()) return {kUnboundedExtent};
  const Feature& feature = model.features[condition->feature_index];
  if (!condition->allows_some_value(feature)) return {};
  if (!feature.is_categorical) {
    return {{condition->lower_bound ? get_threshold_position(feature, *condition->lower_bound)
                                    : -HUGE_VAL,
             condition->upper_bound ? get_threshold_position(feature, *condition->upper_bound)
                                    : HUGE_VAL}};
  }
  std::vector<Extent> extents;
  for (Key code = 0; code <= feature.categories.size(); ++code) {
    if (!condition->is_satisfied_by(feature, {code})) continue;
    const auto center = static_cast<double>(code);
    if (extents.empty() || extents.back().high < center - 0.5) extents.push_back({center - 0.5, 0});
    extents.back().high = center + 0.5;
  }
  return extents;
}

// A segment of an axis, and the feature value at which it is scored.
struct AxisSegment {
  Extent extent;
  FeatureValue value;
};

// Divides an axis at the ensemble's thresholds, or at an evenly spaced subset of
// `max_threshold_count` of them.
std::vector<AxisSegment> make_axis_segments(const Model& model, size_t axis_feature,
                                            size_t max_threshold_count) {
  const Feature& feature = model.features[axis_feature];
  std::vector<AxisSegment> segments;
  if (feature.is_categorical) {
    if (feature.categories.size() == 0) return {{kUnboundedExtent, {FeatureValue::kOtherCategory}}};
    for (uint32_t code = 0; code <= feature.categories.size(); ++code) {
      segments.push_back(
          {{code - 0.5, code + 0.5},
           {code < feature.categories.size() ? Key{code} : FeatureValue::kOtherCategory}});
    }
    return segments;
  }
  std::set<Threshold> distinct;
  for (const Tree& tree : model.trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf() && node.feature == axis_feature) distinct.insert(node.threshold());
    }
  }
  distinct.erase(kInfiniteThreshold);
  const std::vector<Threshold> thresholds(distinct.begin(), distinct.end());
  const size_t used_threshold_count = std::min(thresholds.size(), max_threshold_count);
  double low = -HUGE_VAL;
  for (size_t segment_index = 0; segment_index < used_threshold_count; ++segment_index) {
    const size_t first = thresholds.size() * segment_index / used_threshold_count;
    const size_t last = thresholds.size() * (segment_index + 1) / used_threshold_count - 1;
    segments.push_back({{low, get_threshold_position(feature, thresholds[last])},
                        {thresholds[(first + last) / 2].key}});
    low = segments.back().extent.high;
  }
  segments.push_back({{low, HUGE_VAL}, {thresholds.empty() ? 0 : thresholds.back().key + 1}});
  return segments;
}

std::vector<Region> compute_ensemble_regions(const Model& model, size_t x_feature,
                                             std::optional<size_t> y_feature,
                                             std::span<const FeatureValue> fixed_values) {
  const CompiledEnsemble ensemble(model);
  EnsembleScorer scorer(model, ensemble);
  const std::vector<AxisSegment> y_segments =
      y_feature ? make_axis_segments(model, *y_feature, 60)
                : std::vector<AxisSegment>{{kUnboundedExtent, {}}};
  std::vector<Region> regions;
  for (const AxisSegment& x_segment : make_axis_segments(model, x_feature, y_feature ? 60 : 600)) {
    for (const AxisSegment& y_segment : y_segments) {
      check_for_interrupts();
      const auto get_value = [&](size_t feature) {
        return feature == x_feature   ? x_segment.value
               : feature == y_feature ? y_segment.value
                                      : fixed_values[feature];
      };
      regions.push_back(
          make_region(model, scorer.predict(get_value), x_segment.extent, y_segment.extent));
    }
  }
  return regions;
}

}  // namespace

void check_axis_category_count(const Feature& feature) {
  if (feature.categories.size() <= kMaxAxisCategories) return;
  throw Error(ErrorCode::kLimitExceeded,
              "column \"{}\" has more than {} categories, which is the limit for an axis",
              feature.name, kMaxAxisCategories)
      .with_hint("Plot another column.");
}

std::vector<Region> compute_regions(const Model& model, size_t x_feature,
                                    std::optional<size_t> y_feature,
                                    std::span<const FeatureValue> fixed_values) {
  if (model.is_ensemble())
    return compute_ensemble_regions(model, x_feature, y_feature, fixed_values);
  const Tree& tree = model.trees[0];
  std::vector<Region> regions;
  for (std::vector<NodeIndex> pending{0}; !pending.empty();) {
    check_for_interrupts();
    const NodeIndex node_index = pending.back();
    pending.pop_back();
    const Node& node = tree.nodes[node_index];
    if (node.is_leaf()) {
      const std::vector<Condition> conditions =
          merge_conditions(tree, find_path_to_node(tree, node_index));
      for (const Extent& x_extent : find_allowed_extents(model, conditions, x_feature)) {
        for (const Extent& y_extent : find_allowed_extents(model, conditions, y_feature))
          regions.push_back(
              make_region(model, model.get_node_prediction(tree, node_index), x_extent, y_extent));
      }
    } else if (node.feature == x_feature || node.feature == y_feature) {
      pending.insert(pending.end(), {node.right, node_index + 1});
    } else {
      pending.push_back(tree.goes_left(node, fixed_values[node.feature]) ? node_index + 1
                                                                         : node.right);
    }
  }
  return regions;
}

}  // namespace dtree
