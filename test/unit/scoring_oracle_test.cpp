// Compares the predictions and SHAP values of trained models with naive implementations.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "explain/tree_shap.h"
#include "io/binary_codec.h"
#include "io/binary_merge.h"
#include "predict/predictor.h"
#include "table.h"

namespace dtree::test {
namespace {

constexpr auto kEnsembleOptions =
    std::to_array({R"("method": "forest", "n_trees": 7)", R"("method": "boost", "n_trees": 12)"});

std::vector<FeatureValue> get_feature_values(const Table& table, const Model& model, size_t row) {
  std::vector<FeatureValue> values(table.features.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = table.get_value(model, row, i);
  return values;
}

constexpr uint32_t kAllKnown = UINT32_MAX;

// Returns the expected raw score if only the features in the bit mask `known_mask` are known. A
// split on another feature averages its children by their weights.
double compute_expected_score(const Model& model, const std::vector<FeatureValue>& values,
                              uint32_t label, uint32_t known_mask) {
  const size_t output = model.get_output_count() > 1 ? label : 0;
  double sum = 0;
  for (const Tree& tree : model.trees) {
    if (!model.has_node_probabilities() && tree.output_index != output) continue;
    for (std::vector<std::pair<NodeIndex, double>> stack{{0, tree.weight}}; !stack.empty();) {
      const auto [node_index, weight] = stack.back();
      stack.pop_back();
      const Node& node = tree.nodes[node_index];
      if (node.is_leaf()) {
        sum += weight * (model.has_node_probabilities() ? tree.get_probability(node_index, label)
                                                        : tree.stats[node_index].value);
      } else if (known_mask == kAllKnown || (known_mask >> node.feature & 1) != 0) {
        stack.emplace_back(tree.goes_left(node, values[node.feature]) ? node_index + 1 : node.right,
                           weight);
      } else {
        for (const NodeIndex child : {node_index + 1, node.right})
          stack.emplace_back(child,
                             weight * tree.stats[child].weight / tree.stats[node_index].weight);
      }
    }
  }
  return model.get_base_score(output) + sum / model.compute_total_tree_weight();
}

double compute_shapley_value(const Model& model, const std::vector<FeatureValue>& values,
                             uint32_t label, size_t feature) {
  const auto feature_count = static_cast<double>(values.size());
  double value = 0;
  for (uint32_t known_mask = 0; known_mask < 1U << values.size(); ++known_mask) {
    if ((known_mask >> feature & 1) != 0) continue;
    const double known_count = std::popcount(known_mask);
    value += std::tgamma(known_count + 1) * std::tgamma(feature_count - known_count) /
             std::tgamma(feature_count + 1) *
             (compute_expected_score(model, values, label, known_mask | 1U << feature) -
              compute_expected_score(model, values, label, known_mask));
  }
  return value;
}

TEST(TreeShapOracle, ContributionsAreShapleyValues) {
  for (const int class_count : {0, 2, 4}) {
    const Table table =
        make_random_table({300, class_count, class_count != 2, true, true}, class_count);
    for (const char* options :
         {R"("ccp_alpha": 0)", "", kEnsembleOptions[0], kEnsembleOptions[1]}) {
      const Model model = train_test_model(table, options);
      const uint32_t label = class_count / 2;
      std::vector<double> contributions;
      for (size_t row = 0; row < 3; ++row) {
        const std::vector<FeatureValue> values = get_feature_values(table, model, row);
        EXPECT_NEAR(TreeShap(model).compute_contributions(values, label, contributions),
                    compute_expected_score(model, values, label, 0), 1e-12);
        for (size_t feature = 0; feature < values.size(); ++feature) {
          EXPECT_NEAR(contributions[feature], compute_shapley_value(model, values, label, feature),
                      1e-12)
              << options;
        }
      }
    }
  }
}

// Each of 400 features separates one row from the others, so the tree is a chain.
TEST(TreeShapOracle, IsNumericallyStableOnAVeryDeepTree) {
  constexpr size_t kDepth = 400;
  Table table{Task::kClassification, {}, std::vector<double>(3 * kDepth)};
  for (size_t i = 0; i < kDepth; ++i) {
    table.features.push_back(
        {fmt::to_string(i), ColumnType::kReal, std::vector<double>(3 * kDepth)});
    table.features[i].values[i] = table.target[i] = 1;
  }
  const Model model = train_test_model(table, R"("ccp_alpha": 0)");
  ASSERT_EQ(std::ranges::max(model.trees[0].compute_depths()), kDepth);
  std::vector<double> contributions;
  const double baseline = TreeShap(model).compute_contributions(
      get_feature_values(table, model, kDepth), 1, contributions);
  EXPECT_NEAR(baseline, 1 / 3.0, 1e-12);
  EXPECT_NEAR(std::accumulate(contributions.begin(), contributions.end(), baseline), 0, 1e-12);
  for (const double contribution : contributions)
    EXPECT_NEAR(contribution, -baseline / kDepth, 3e-4);
}

void expect_scores_match_traversal(const Model& model, const Table& table) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const CompiledEnsemble compiled_ensemble(model);
  EnsembleScorer scorer(model, compiled_ensemble);
  const uint32_t label = model.labels.size() / 2;
  for (size_t row = 0; row < table.size(); ++row) {
    hwy::SetSupportedTargetsForTest(targets[row % targets.size()]);
    const std::vector<FeatureValue> values = get_feature_values(table, model, row);
    EXPECT_NEAR(scorer.predict_raw([&](size_t feature) { return values[feature]; }, label),
                compute_expected_score(model, values, label, kAllKnown), 1e-12)
        << model.options;
  }
  hwy::SetSupportedTargetsForTest(0);
}

// Shallow trees end within the SIMD top levels. Deep ones continue with binned thresholds and with
// category sets.
TEST(PredictorOracle, MatchesTreeTraversalOnEveryInstructionSet) {
  for (const int class_count : {0, 2, 4}) {
    for (const bool with_categories : {true, false}) {
      const Table table = make_random_table({1000, class_count, false, true, with_categories}, 3);
      const Table test_table =
          make_random_table({60, class_count, false, true, with_categories}, 4);
      for (const char* options :
           {R"("method": "forest", "n_trees": 300)", kEnsembleOptions[1],
            R"("method": "forest", "n_trees": 300, "max_depth": 6)",
            R"("method": "boost", "n_trees": 33, "max_depth": 4, "early_stopping": false)"}) {
        expect_scores_match_traversal(train_test_model(table, options), test_table);
      }
    }
  }
}

TEST(PredictorOracle, MatchesTreeTraversalWithTooManyFeaturesOrThresholdsToBin) {
  Table table = make_random_table({600, 0, false, true, true}, 5);
  const std::string options = R"("method": "forest", "n_trees": 80, "max_features": 3)";
  for (uint64_t seed = 0; const size_t feature_count : {25, 50, 70}) {
    for (; table.features.size() < feature_count; ++seed) {
      for (TestColumn& column :
           make_random_table({600, 0, false, true, false}, 10 + seed).features) {
        column.name += fmt::to_string(seed);
        table.features.push_back(column);
      }
    }
    expect_scores_match_traversal(train_test_model(table, options),
                                  table.select_rows({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
  }

  // Each forest has different thresholds.
  std::vector<std::string> encoded_forests;
  for (const uint64_t seed : {1, 2, 3})
    encoded_forests.push_back(
        encode_model(train_test_model(make_random_table({600, 0}, seed), options)));
  expect_scores_match_traversal(
      decode_model(
          merge_encoded_forests({{encoded_forests[0], encoded_forests[1], encoded_forests[2]}})),
      make_random_table({60, 0}, 4));
}

}  // namespace
}  // namespace dtree::test
