// Finds the smallest change to a row that makes a single tree predict a requested label.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "explain/condition.h"

namespace dtree {

// Returns the condition that each changed feature must satisfy. It minimizes the number of changed
// features first, and then the total size of the changes. A change's size is its fraction of the
// feature's training range, or 1 for a category or a missing value. The vector is empty if the tree
// already predicts `label`. Features with `is_fixed` set cannot change. Returns nullopt if no
// allowed change leads to `label`.
std::optional<std::vector<Condition>> find_counterfactual(
    const Model& model, const std::function<FeatureValue(size_t)>& get_value, uint32_t label,
    const std::vector<bool>& is_fixed);

}  // namespace dtree
