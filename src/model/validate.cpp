#include "model/validate.h"

#include <cmath>

#include "common/interrupt.h"
#include "common/json.h"
#include "common/limits.h"

namespace dtree {
namespace {

// With this bound, no sum of a model's weighted leaf values can overflow.
constexpr double kMaxScoreMagnitude = 1e150;

// Returns false for NaN.
bool is_between(double value, double min, double max) { return value >= min && value <= max; }

void validate_json_object(const std::string& json, std::string_view field_name) {
  if (!parse_json(json, "the model's options").value_or(Json()).is_object()) {
    throw_invalid_model(R"("{}" is "{}", expected a JSON object)", field_name, truncate_text(json));
  }
}

void validate_metadata(const Model& model) {
  if (!model.oob_metrics.empty()) validate_json_object(model.oob_metrics, "oob");
  validate_json_object(model.options, "options");
  if (model.cv) {
    for (const CvCandidate& candidate : model.cv->candidates) {
      validate_json_object(candidate.options, "cv.trials.options");
    }
  }
  if (model.row_count > INT64_MAX || model.skipped_row_count > INT64_MAX) {
    throw_invalid_model(R"("rows" is {} and "rows_skipped" is {}, expected at most {} each)",
                        model.row_count, model.skipped_row_count, INT64_MAX);
  }
}

void validate_target(const Model& model) {
  const size_t label_count = model.labels.size();
  if (model.has_node_probabilities() == (model.criterion == Criterion::kSquaredError)) {
    throw_invalid_model(R"(criterion "{}" is not valid for task "{}" with method "{}")",
                        get_name(model.criterion), get_name(model.task), get_name(model.method));
  }
  if (model.is_classifier() && (label_count == 0 || label_count > kMaxClasses)) {
    throw_invalid_model("the classifier has {} labels, expected 1 to {}", label_count, kMaxClasses);
  }
  if (!model.is_classifier() && label_count > 0) {
    throw_invalid_model("the regressor has {} labels, expected 0", label_count);
  }
  if (!model.decision_threshold) return;
  if (label_count != 2) {
    throw_invalid_model("a decision threshold requires 2 labels, but there are {}", label_count);
  }
  if (!is_between(model.decision_threshold->probability, 0, 1)) {
    throw_invalid_model("the decision threshold is {}, expected 0 to 1",
                        model.decision_threshold->probability);
  }
}

bool is_link_valid(const Model& model) {
  if (!model.traits().has_score_leaves) return model.link == Link::kIdentity;
  if (!model.is_classifier()) return model.link != Link::kSoftmax;
  return model.link == Link::kSoftmax || (model.link == Link::kLogit && model.labels.size() == 2);
}

void validate_outputs(const Model& model) {
  if (!is_link_valid(model)) {
    throw_invalid_model(R"(link "{}" is not valid for method "{}" with {} labels)",
                        get_name(model.link), get_name(model.method), model.labels.size());
  }
  const size_t expected_count = model.traits().has_score_leaves ? model.get_output_count() : 0;
  if (model.base_scores.size() != expected_count) {
    throw_invalid_model("there are {} base scores, expected {}", model.base_scores.size(),
                        expected_count);
  }
  for (size_t i = 0; i < expected_count; ++i) {
    if (is_between(model.base_scores[i], -kMaxScoreMagnitude, kMaxScoreMagnitude)) continue;
    throw_invalid_model("base score {} is {}, expected {} to {}", i, model.base_scores[i],
                        -kMaxScoreMagnitude, kMaxScoreMagnitude);
  }
}

void validate_key_range(const Feature& feature, KeyRange range, std::string_view field_name) {
  if (is_valid_key(feature.type, range.min) && is_valid_key(feature.type, range.max) &&
      range.min <= range.max)
    return;
  throw_invalid_model(
      R"(feature "{}" has "{}" with keys {} and {}, expected ascending keys of type {})",
      truncate_text(feature.name), field_name, range.min, range.max, get_name(feature.type));
}

void validate_feature(const Model& model, const Feature& feature) {
  if (feature.missing_count > model.row_count) {
    throw_invalid_model(R"(feature "{}" is missing in {} rows, expected at most {})",
                        truncate_text(feature.name), feature.missing_count, model.row_count);
  }
  if (feature.missing_value_range) {
    if (!is_float(feature.type) || feature.is_categorical || !model.is_imported ||
        !model.traits().has_score_leaves) {
      throw_invalid_model(
          R"(feature "{}" has "missing_values", which requires a float feature of an imported boosted model)",
          truncate_text(feature.name));
    }
    validate_key_range(feature, *feature.missing_value_range, "missing_values");
  }
  if (feature.is_categorical) {
    if (!feature.range) return;
    throw_invalid_model(
        R"(categorical feature "{}" has "range", which requires an ordered feature)",
        truncate_text(feature.name));
  }
  if (!is_ordered(feature.type)) {
    throw_invalid_model(R"(feature "{}" is ordered, but its type {} must be categorical)",
                        truncate_text(feature.name), get_name(feature.type));
  }
  if (feature.categories.size() > 0) {
    throw_invalid_model(R"(ordered feature "{}" has {} categories, expected 0)",
                        truncate_text(feature.name), feature.categories.size());
  }
  if (feature.range) validate_key_range(feature, *feature.range, "range");
}

void validate_features(const Model& model) {
  if (model.features.size() > kMaxFeatures) {
    throw_invalid_model("there are {} features, expected at most {}", model.features.size(),
                        kMaxFeatures);
  }
  Dictionary names;
  for (size_t i = 0; i < model.features.size(); ++i) {
    const Feature& feature = model.features[i];
    if (names.add(feature.name) != i) {
      throw_invalid_model(R"(feature name "{}" is not unique)", truncate_text(feature.name));
    }
    validate_feature(model, feature);
  }
}

class TreeInvariantChecker {
 public:
  TreeInvariantChecker(const Model& model, size_t tree_index)
      : model_(model), tree_(model.trees[tree_index]), tree_index_(tree_index) {}

  void validate() const {
    validate_tree_fields();
    for (NodeIndex node_index = 0; node_index < tree_.nodes.size(); ++node_index) {
      poll_interrupts(node_index);
      validate_stats(node_index);
      if (model_.has_node_probabilities()) validate_probabilities(node_index);
      if (!tree_.nodes[node_index].is_leaf()) validate_split(node_index);
    }
  }

 private:
  void validate_tree_fields() const {
    if (const int depth = std::ranges::max(tree_.compute_depths()); depth > kMaxDepth) {
      throw_invalid_model("tree {} has depth {}, expected at most {}", tree_index_, depth,
                          kMaxDepth);
    }
    if (!model_.traits().averages_trees && tree_.weight != 1) {
      throw_invalid_model("tree {} has weight {}, expected 1", tree_index_, tree_.weight);
    }
    if (!is_between(tree_.weight, 1 / kMaxMagnitude, kMaxMagnitude)) {
      throw_invalid_model("tree {} has weight {}, expected {} to {}", tree_index_, tree_.weight,
                          1 / kMaxMagnitude, kMaxMagnitude);
    }
    const size_t output_count = model_.traits().has_score_leaves ? model_.get_output_count() : 1;
    if (tree_.output_index >= output_count) {
      throw_invalid_model("tree {} has output index {}, expected less than {}", tree_index_,
                          tree_.output_index, output_count);
    }
  }

  void validate_stats(NodeIndex node_index) const {
    const NodeStats& stats = tree_.stats[node_index];
    if (stats.weight <= 0 || !std::isfinite(stats.weight)) {
      throw_invalid_model("tree {}, node {} has weight {}, expected a finite number > 0",
                          tree_index_, node_index, stats.weight);
    }
    if (stats.impurity < 0 || !std::isfinite(stats.impurity)) {
      throw_invalid_model("tree {}, node {} has impurity {}, expected a finite number >= 0",
                          tree_index_, node_index, stats.impurity);
    }
    if (!is_between(stats.value, -kMaxScoreMagnitude, kMaxScoreMagnitude)) {
      throw_invalid_model("tree {}, node {} has value {}, expected {} to {}", tree_index_,
                          node_index, stats.value, -kMaxScoreMagnitude, kMaxScoreMagnitude);
    }
  }

  void validate_probabilities(NodeIndex node_index) const {
    double total = 0;
    uint32_t min_label = 0;
    for (const auto [label, probability] : tree_.probabilities[node_index]) {
      if (label < min_label || label >= model_.labels.size()) {
        throw_invalid_model(
            "tree {}, node {} has label index {}, expected ascending indices less than {}",
            tree_index_, node_index, label, model_.labels.size());
      }
      if (!is_between(probability, 0, 1)) {
        throw_invalid_model("tree {}, node {} has probability {}, expected 0 to 1", tree_index_,
                            node_index, probability);
      }
      min_label = label + 1;
      total += probability;
    }
    if (std::abs(total - 1) >= 1e-6) {
      throw_invalid_model("tree {}, node {} has probabilities that sum to {}, expected 1",
                          tree_index_, node_index, total);
    }
  }

  void validate_split(NodeIndex node_index) const {
    const Node& node = tree_.nodes[node_index];
    if (node.feature >= model_.features.size()) {
      throw_invalid_model("tree {}, node {} has feature index {}, expected less than {}",
                          tree_index_, node_index, node.feature, model_.features.size());
    }
    const Feature& feature = model_.features[node.feature];
    if (node.is_categorical != feature.is_categorical) {
      throw_invalid_model(R"(tree {}, node {} has a {} split on {} feature "{}")", tree_index_,
                          node_index, node.is_categorical ? "categorical" : "threshold",
                          feature.is_categorical ? "categorical" : "ordered",
                          truncate_text(feature.name));
    }
    if (node.adds_half && (!is_integer(feature.type) || node.is_categorical)) {
      throw_invalid_model(
          R"(tree {}, node {} has a half-integer threshold on feature "{}", which requires an ordered integer feature)",
          tree_index_, node_index, truncate_text(feature.name));
    }
    if (node.is_categorical) {
      // The codes are ascending, so only the last needs a check.
      const std::span<const uint32_t> codes = tree_.category_sets[node.operand];
      if (codes.empty() || codes.back() < feature.categories.size()) return;
      throw_invalid_model(
          R"(tree {}, node {} has category code {} for feature "{}", expected less than {})",
          tree_index_, node_index, codes.back(), truncate_text(feature.name),
          feature.categories.size());
    }
    if (node.threshold() == kInfiniteThreshold) return;
    if (node.operand == kMaxKey || !is_valid_key(feature.type, node.operand)) {
      throw_invalid_model(
          R"(tree {}, node {} has threshold key {} for feature "{}", expected a key of type {})",
          tree_index_, node_index, node.operand, truncate_text(feature.name),
          get_name(feature.type));
    }
  }

  const Model& model_;
  const Tree& tree_;
  const size_t tree_index_;
};

}  // namespace

void validate_model(const Model& model) {
  validate_target(model);
  validate_outputs(model);
  validate_metadata(model);
  validate_features(model);
  if (model.is_ensemble() ? model.trees.empty() : model.trees.size() != 1) {
    throw_invalid_model(R"(there are {} trees, expected {} for method "{}")", model.trees.size(),
                        model.is_ensemble() ? "at least 1" : "1", get_name(model.method));
  }
  for (size_t i = 0; i < model.trees.size(); ++i) TreeInvariantChecker(model, i).validate();
}

}  // namespace dtree
