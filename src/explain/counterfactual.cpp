#include "explain/counterfactual.h"

#include "common/interrupt.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace dtree {
namespace {

// Returns the distance from `from` to `to` as a fraction of the training range, or 1 if that is
// undefined.
double compute_normalized_distance(const Feature& feature, FeatureValue from, Threshold to) {
  if (from.is_missing || !feature.range || to == kInfiniteThreshold) return 1;
  // Halving the values prevents their differences from overflowing.
  const auto get_half_value = [&](Key key) { return convert_to_double(feature.type, key) / 2; };
  const double half_difference =
      get_half_value(to.key) + (to.adds_half ? 0.25 : 0) - get_half_value(from.key);
  const double half_range = get_half_value(feature.range->max) - get_half_value(feature.range->min);
  return std::isfinite(half_difference) && std::isfinite(half_range) && half_range > 0
             ? std::abs(half_difference) / half_range
             : 1;
}

// A person can change a value but can rarely remove it, so the result asks for a missing value only
// if `condition` allows no other value, or only categories that did not occur in training.
Condition make_actionable(const Feature& feature, Condition condition) {
  const bool allows_only_unseen = feature.is_categorical && !condition.is_inclusion_list &&
                                  !feature.has_infrequent_categories &&
                                  condition.categories.size() == feature.categories.size();
  if (allows_only_unseen && condition.allows_missing)
    return {condition.feature_index, true, {}, {}, true};
  condition.allows_missing = !condition.allows_some_value(feature);
  return condition;
}

double compute_change_size(const Feature& feature, FeatureValue from, const Condition& required) {
  if (feature.is_categorical || required.allows_missing) return 1;
  const bool must_increase = required.lower_bound && is_less_equal(from, *required.lower_bound);
  return compute_normalized_distance(
      feature, from,
      must_increase ? *required.lower_bound : required.upper_bound.value_or(kInfiniteThreshold));
}

// A depth-first branch-and-bound search. It follows the row's own branch first, and skips every
// subtree whose lower bound on the cost exceeds that of the best leaf so far.
class CounterfactualSearch {
 public:
  CounterfactualSearch(const Model& model, const std::function<FeatureValue(size_t)>& get_value,
                       uint32_t label, const std::vector<bool>& is_fixed)
      : model_(model),
        tree_(model.trees[0]),
        get_value_(get_value),
        label_(label),
        is_fixed_(is_fixed),
        min_change_sizes_(model.features.size(), -1) {}

  std::optional<std::vector<Condition>> run() {
    visit_node(0, 0, 0);
    return std::move(best_changes_);
  }

 private:
  // Costs compare by the number of changes, then their total size, then the leaf index.
  using Cost = std::tuple<size_t, double, NodeIndex>;

  // NOLINTNEXTLINE(misc-no-recursion): no tree is deeper than kMaxDepth
  void visit_node(NodeIndex node_index, size_t change_count, double total_size) {
    // The tolerance keeps rounding errors in `total_size` from pruning a leaf of equal cost.
    if (Cost(change_count, total_size * (1 - 1e-9), 0) > best_cost_) return;
    const Node& node = tree_.nodes[node_index];
    if (node.is_leaf()) {
      if (model_.get_node_label(tree_, node_index) == label_) evaluate_leaf(node_index);
      return;
    }
    const FeatureValue value = get_value_(node.feature);
    const bool goes_left = tree_.goes_left(node, value);
    visit_node(goes_left ? node_index + 1 : node.right, change_count, total_size);
    if (is_fixed_[node.feature]) return;

    // Making the value missing has size 1, so the lower bound cannot exceed 1.
    const double distance =
        compute_normalized_distance(model_.features[node.feature], value, node.threshold());
    const double previous_size = min_change_sizes_[node.feature];
    const double new_size = min_change_sizes_[node.feature] =
        std::max(previous_size, std::min(distance, 1.0));
    visit_node(goes_left ? node.right : node_index + 1,
               change_count + static_cast<size_t>(previous_size < 0),
               total_size + new_size - std::max(previous_size, 0.0));
    min_change_sizes_[node.feature] = previous_size;
  }

  void evaluate_leaf(NodeIndex leaf) {
    check_for_interrupts();
    std::vector<Condition> changes;
    double total_size = 0;
    for (const Condition& condition : merge_conditions(tree_, find_path_to_node(tree_, leaf))) {
      const Feature& feature = model_.features[condition.feature_index];
      const FeatureValue value = get_value_(condition.feature_index);
      if (condition.is_satisfied_by(feature, value)) continue;
      if (!condition.allows_missing && !condition.allows_some_value(feature)) return;
      total_size += compute_change_size(feature, value,
                                        changes.emplace_back(make_actionable(feature, condition)));
    }
    if (const Cost cost(changes.size(), total_size, leaf); cost < best_cost_) {
      best_cost_ = cost;
      best_changes_ = std::move(changes);
    }
  }

  const Model& model_;
  const Tree& tree_;
  const std::function<FeatureValue(size_t)>& get_value_;
  const uint32_t label_;
  const std::vector<bool>& is_fixed_;
  // Holds, per feature, a lower bound on the size of its change on the current path. A negative
  // entry means that the feature is unchanged.
  std::vector<double> min_change_sizes_;
  Cost best_cost_{SIZE_MAX, 0, 0};
  std::optional<std::vector<Condition>> best_changes_;
};

}  // namespace

std::optional<std::vector<Condition>> find_counterfactual(
    const Model& model, const std::function<FeatureValue(size_t)>& get_value, uint32_t label,
    const std::vector<bool>& is_fixed) {
  return CounterfactualSearch(model, get_value, label, is_fixed).run();
}

}  // namespace dtree
