// A Condition is the set of values of one feature that pass one or more splits. Decision paths,
// rules and SQL exports are all formatted from conditions.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/model.h"
#include "predict/decision_path.h"

namespace dtree {

struct Condition {
  uint16_t feature_index = 0;
  bool allows_missing = true;

  // An ordered feature must satisfy lower_bound < value <= upper_bound.
  std::optional<Threshold> lower_bound{};
  std::optional<Threshold> upper_bound{};

  // A categorical feature must be in `categories` if is_inclusion_list is set, and otherwise must
  // not be.
  bool is_inclusion_list = false;
  // The codes are in ascending order.
  std::vector<uint32_t> categories{};

  // Narrows the condition to the values that take the given branch of a split on this feature.
  void add_split(const Tree& tree, NodeIndex split_index, bool is_left);

  bool is_satisfied_by(const Feature& feature, FeatureValue value) const;
  // These two predicates ignore missing values.
  bool allows_some_value(const Feature& feature) const;
  bool allows_every_value(const Feature& feature) const;
};

Condition make_branch_condition(const Tree& tree, NodeIndex split_index, bool is_left);

// Returns one condition per feature, in the order in which `steps` first tests the features.
std::vector<Condition> merge_conditions(const Tree& tree, std::span<const PathStep> steps);

// Returns the splits from the root down to `node`. Every step has Route::kValue.
std::vector<PathStep> find_path_to_node(const Tree& tree, NodeIndex node);

// Calls visit(leaf index, merged conditions) for each leaf in preorder.
void for_each_leaf(const Tree& tree,
                   const std::function<void(NodeIndex, std::span<const Condition>)>& visit);

}  // namespace dtree
