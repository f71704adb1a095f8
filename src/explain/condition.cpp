#include "explain/condition.h"

#include <algorithm>
#include <iterator>

#include "common/interrupt.h"

namespace dtree {
namespace {

int count_allowed_booleans(const Condition& condition, const Feature& feature) {
  return static_cast<int>(condition.is_satisfied_by(feature, find_category(feature, "false"))) +
         static_cast<int>(condition.is_satisfied_by(feature, find_category(feature, "true")));
}

}  // namespace

void Condition::add_split(const Tree& tree, NodeIndex split_index, bool is_left) {
  const Node& node = tree.nodes[split_index];
  allows_missing = allows_missing && node.missing_left == is_left;
  if (!node.is_categorical) {
    const Threshold threshold = node.threshold();
    if (!is_left) {
      lower_bound = std::max(lower_bound.value_or(threshold), threshold);
    } else if (threshold != kInfiniteThreshold) {
      upper_bound = std::min(upper_bound.value_or(threshold), threshold);
    }
    return;
  }
  const std::span<const uint32_t> left_categories = tree.category_sets[node.operand];
  check_for_interrupts();
  std::vector<uint32_t> remaining_categories;
  const auto output = std::back_inserter(remaining_categories);
  if (is_left && is_inclusion_list) {
    std::ranges::set_intersection(categories, left_categories, output);
  } else if (is_left) {
    std::ranges::set_difference(left_categories, categories, output);
  } else if (is_inclusion_list) {
    std::ranges::set_difference(categories, left_categories, output);
  } else {
    std::ranges::set_union(categories, left_categories, output);
  }
  categories = std::move(remaining_categories);
  is_inclusion_list = is_inclusion_list || is_left;
}

bool Condition::is_satisfied_by(const Feature& feature, FeatureValue value) const {
  if (value.is_missing) return allows_missing;
  if (feature.is_categorical) {
    return std::binary_search(categories.begin(), categories.end(), value.key) == is_inclusion_list;
  }
  return !(lower_bound && is_less_equal(value, *lower_bound)) &&
         (!upper_bound || is_less_equal(value, *upper_bound));
}

bool Condition::allows_some_value(const Feature& feature) const {
  if (feature.type == ColumnType::kBoolean) return count_allowed_booleans(*this, feature) > 0;
  if (feature.is_categorical) return !is_inclusion_list || !categories.empty();
  return !lower_bound || *lower_bound < upper_bound.value_or(kInfiniteThreshold);
}

bool Condition::allows_every_value(const Feature& feature) const {
  if (feature.type == ColumnType::kBoolean) return count_allowed_booleans(*this, feature) == 2;
  return !lower_bound && !upper_bound && !is_inclusion_list && categories.empty();
}

Condition make_branch_condition(const Tree& tree, NodeIndex split_index, bool is_left) {
  Condition condition{tree.nodes[split_index].feature};
  condition.add_split(tree, split_index, is_left);
  return condition;
}

std::vector<Condition> merge_conditions(const Tree& tree, std::span<const PathStep> steps) {
  std::vector<Condition> conditions;
  for (const PathStep& step : steps) {
    const uint16_t feature_index = tree.nodes[step.node].feature;
    auto condition = std::ranges::find(conditions, feature_index, &Condition::feature_index);
    if (condition == conditions.end()) condition = conditions.insert(condition, {feature_index});
    condition->add_split(tree, step.node, step.goes_left);
  }
  return conditions;
}

std::vector<PathStep> find_path_to_node(const Tree& tree, NodeIndex node) {
  std::vector<PathStep> steps;
  for (NodeIndex node_index = 0; node_index != node;) {
    const bool is_left = node < tree.nodes[node_index].right;
    steps.push_back({node_index, is_left, Route::kValue});
    node_index = is_left ? node_index + 1 : tree.nodes[node_index].right;
  }
  return steps;
}

void for_each_leaf(const Tree& tree,
                   const std::function<void(NodeIndex, std::span<const Condition>)>& visit) {
  // The conditions are merged again for each leaf, because a copy per tree level could hold a long
  // category list a thousand times.
  for (NodeIndex node_index = 0; node_index < tree.nodes.size(); ++node_index) {
    if (tree.nodes[node_index].is_leaf())
      visit(node_index, merge_conditions(tree, find_path_to_node(tree, node_index)));
  }
}

}  // namespace dtree
