#include "explain/tree_shap.h"

#include <gtest/gtest.h>
#include <bit>

namespace dtree::test::explain_tree_shap {

// Returns a regressor whose split i tests feature i % feature_count, and has a leaf on its left.
Model make_chain_model(size_t feature_count) {
  Model model;
  model.task = Task::kRegression;
  model.features.resize(feature_count);
  Tree& tree = model.trees.emplace_back();
  const size_t split_count = feature_count + 2;
  for (size_t i = 0; i < split_count; ++i) {
    tree.nodes.push_back({.operand = static_cast<Key>(i),
                          .right = static_cast<NodeIndex>(2 * i + 2),
                          .feature = static_cast<uint16_t>(i % feature_count)});
    tree.nodes.emplace_back();
    tree.stats.push_back({.weight = static_cast<double>(split_count - i + 1)});
    tree.stats.push_back({.weight = 1, .value = static_cast<double>(i * i % 7)});
  }
  tree.nodes.emplace_back();
  tree.stats.push_back({.weight = 1, .value = 10});
  return model;
}

// Returns the expected prediction if only the features in `known_mask` are known.
double compute_expectation(const Tree& tree, std::span<const FeatureValue> row,
                           uint32_t known_mask) {
  double expectation = 0;
  double path_probability = 1;
  for (NodeIndex i = 0; !tree.nodes[i].is_leaf(); i += 2) {
    const Node& node = tree.nodes[i];
    const double left_probability =
        (known_mask >> node.feature & 1) != 0
            ? static_cast<double>(tree.goes_left(node, row[node.feature]))
            : 1 / tree.stats[i].weight;
    expectation += path_probability * left_probability * tree.stats[i + 1].value;
    path_probability *= 1 - left_probability;
  }
  return expectation + path_probability * tree.stats.back().value;
}

// One vector of quadrature points covers 8 distinct features on a path, so 9 need a second.
TEST(TreeShap, MatchesTheShapleyDefinition) {
  for (const int feature_count : {1, 2, 8, 9}) {
    const Model model = make_chain_model(feature_count);
    const Tree& tree = model.trees[0];
    std::vector<FeatureValue> row(feature_count, FeatureValue{100});
    row[0] = {feature_count};
    std::vector<double> actual;
    EXPECT_NEAR(TreeShap(model).compute_contributions(row, 0, actual),
                compute_expectation(tree, row, 0), 1e-12);
    for (int feature = 0; feature < feature_count; ++feature) {
      double expected = 0;
      for (uint32_t mask = 0; mask < 1U << feature_count; ++mask) {
        if ((mask >> feature & 1) != 0) continue;
        const int subset_size = std::popcount(mask);
        expected += std::beta(subset_size + 1, feature_count - subset_size) *
                    (compute_expectation(tree, row, mask | 1U << feature) -
                     compute_expectation(tree, row, mask));
      }
      EXPECT_NEAR(actual[feature], expected, 1e-12) << feature << " of " << feature_count;
    }
  }
}

TEST(TreeShap, RanksByMagnitude) {
  EXPECT_EQ(rank_contributions(std::array{0.5, -2.0, 1.0}), (std::vector<size_t>{1, 2, 0}));
}

}  // namespace dtree::test::explain_tree_shap
