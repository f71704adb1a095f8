// Traverses a Tree for one row. `get_value(feature_index)` returns the row's FeatureValue, and is
// called only for the features on the row's path.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/tree.h"

namespace dtree {

template <typename GetValue>
NodeIndex find_leaf(const Tree& tree, GetValue&& get_value) {
  NodeIndex node_index = 0;
  while (!tree.nodes[node_index].is_leaf()) {
    const Node& node = tree.nodes[node_index];
    // A mask selects the child, because a branch would be mispredicted half the time.
    const NodeIndex left_mask =
        -static_cast<NodeIndex>(tree.goes_left(node, get_value(node.feature)));
    node_index = ((node_index + 1) & left_mask) | (node.right & ~left_mask);
  }
  return node_index;
}

// What decided a row's branch: an ordinary value, a missing value, or a category that the model
// does not list.
enum class Route : uint8_t { kValue, kMissing, kOther };

inline std::string_view get_name(Route route) {
  if (route == Route::kValue) return "value";
  return route == Route::kMissing ? "missing" : "other";
}

// One split on a decision path.
struct PathStep {
  NodeIndex node;
  bool goes_left;
  Route route;
};

struct DecisionPath {
  std::vector<PathStep> steps;
  NodeIndex leaf = 0;
};

// Overwrites `path`, which the caller reuses to avoid an allocation for each row.
template <typename GetValue>
void trace_path(const Tree& tree, GetValue&& get_value, DecisionPath& path) {
  path.steps.clear();
  NodeIndex node_index = 0;
  while (!tree.nodes[node_index].is_leaf()) {
    const Node& node = tree.nodes[node_index];
    const FeatureValue value = get_value(node.feature);
    const bool goes_left = tree.goes_left(node, value);
    Route route = value.is_missing ? Route::kMissing : Route::kValue;
    if (node.is_categorical && !value.is_missing && value.key == FeatureValue::kOtherCategory) {
      route = Route::kOther;
    }
    path.steps.push_back({node_index, goes_left, route});
    node_index = goes_left ? node_index + 1 : node.right;
  }
  path.leaf = node_index;
}

}  // namespace dtree
