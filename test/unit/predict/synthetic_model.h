// Builds models of an exact size without training, and traverses them naively.
#pragma once

#include <hwy/targets.h>

#include <random>
#include <string>
#include <vector>

#include "model/model.h"

namespace dtree::test::predict_synthetic_model {

struct ModelSpec {
  size_t tree_count = 1;
  size_t feature_count = 1;
  Key threshold_count = 10;  // An ordered feature's thresholds are 0, 1, 2 and so on.
  int depth = 3;
  uint32_t category_count = 0;  // If this is positive, the odd features are categorical.
  Method method = Method::kBoost;
};

// Returns a regressor of complete trees. The splits cycle through the features and then through the
// thresholds. Leaf values are small integers, so that every sum is exact.
inline Model make_model(const ModelSpec& spec) {
  std::mt19937 random(1);
  Model model;
  model.task = Task::kRegression;
  model.method = spec.method;
  model.features.resize(spec.feature_count);
  for (size_t i = 0; i < spec.feature_count; ++i) {
    Feature& feature = model.features[i];
    feature.type = ColumnType::kInteger;
    feature.is_categorical = spec.category_count > 0 && i % 2 == 1;
    for (uint32_t code = 0; feature.is_categorical && code < spec.category_count; ++code)
      feature.categories.add(std::to_string(code));
  }
  model.trees.resize(spec.tree_count);
  for (size_t split_index = 0; Tree & tree : model.trees) {
    for (std::vector<int> heights{spec.depth}; !heights.empty();) {
      const int height = heights.back();
      heights.pop_back();
      tree.stats.push_back({.weight = 1.0 * (1 << height), .value = 1.0 * (random() % 50)});
      Node& node = tree.nodes.emplace_back();
      if (height == 0) continue;
      heights.insert(heights.end(), 2, height - 1);
      node.right = tree.nodes.size() - 1 + (1 << height);
      node.feature = split_index % spec.feature_count;
      node.operand = static_cast<Key>(split_index++ / spec.feature_count) % spec.threshold_count;
      node.missing_left = random() % 2 == 0;
      node.is_categorical = model.features[node.feature].is_categorical;
      if (!node.is_categorical) continue;
      std::vector<uint32_t> codes;
      for (uint32_t code = 0; code < spec.category_count; ++code) {
        if (random() % 2 == 0) codes.push_back(code);
      }
      node.operand = tree.category_sets.add(make_category_set(codes));
    }
  }
  return model;
}

// Feature 0 takes every value from below its first threshold to above its last. The other features
// are random, and include kOtherCategory. The last 10 rows have missing values.
inline std::vector<std::vector<FeatureValue>> make_rows(const ModelSpec& spec) {
  std::mt19937 random(2);
  const Key value_count = spec.threshold_count + 2;
  const Key complete_row_count = std::max<Key>(value_count, 20);
  std::vector<std::vector<FeatureValue>> rows(complete_row_count + 10);
  for (Key row_index = 0; row_index < std::ssize(rows); ++row_index) {
    for (size_t i = 0; i < spec.feature_count; ++i) {
      const bool is_categorical = spec.category_count > 0 && i % 2 == 1;
      const Key sample = i == 0 ? row_index : static_cast<Key>(random());
      const Key key = sample % (is_categorical ? spec.category_count + 1 : value_count) - 1;
      const bool is_missing = row_index >= complete_row_count && random() % 2 == 0;
      rows[row_index].push_back(is_missing ? kMissingValue : FeatureValue{key});
    }
  }
  return rows;
}

inline NodeIndex find_leaf_naively(const Tree& tree, const std::vector<FeatureValue>& row) {
  NodeIndex index = 0;
  while (!tree.nodes[index].is_leaf()) {
    const Node& node = tree.nodes[index];
    index = tree.goes_left(node, row[node.feature]) ? index + 1 : node.right;
  }
  return index;
}

// Calls `run_test()` once with each instruction set that this processor supports.
template <typename RunTest>
void for_each_instruction_set(RunTest run_test) {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (const int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    run_test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace dtree::test::predict_synthetic_model
