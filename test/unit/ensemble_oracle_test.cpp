// Compares the splits, leaf values and sample counts of ensembles with brute-force results.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/random.h"
#include "io/binary_codec.h"
#include "oracle.h"
#include "train/folds.h"

namespace dtree::test {
namespace {

constexpr std::string_view kPlainBoosting =
    R"("method": "boost", "l2": 0, "subsample": 1, "max_features": "all", "early_stopping": false)";
constexpr std::string_view kBagging = R"("method": "forest", "max_features": "all")";

// Repeats the draws for one tree of a forest. A row's weight is multiplied by its draw count.
Table draw_bootstrap_sample(const Table& table, const std::string& options, size_t tree_index) {
  const auto collected = collect_table(table, options);
  const InterruptHandler interrupts;
  ThreadPool thread_pool(1, interrupts);
  Model model;
  const TrackedVector<RowIndex> order = shuffle_rows(
      build_training_set(*collected, thread_pool, model), collected->config(), thread_pool);
  Random random = Random(0).derive_stream(tree_index);
  Table weighted = table;
  weighted.weights.assign(table.size(), 0);
  for (size_t i = 0; i < table.size(); ++i) {
    const RowIndex row = order[random.next_below(table.size())];
    weighted.weights[row] += table.get_weight(row);
  }
  RowIndices drawn_rows;
  for (size_t row = 0; row < table.size(); ++row) {
    if (weighted.weights[row] > 0) drawn_rows.push_back(row);
  }
  return weighted.select_rows(drawn_rows);
}

// No feature has more distinct values than there are bins.
Table generate_discrete_table(const TableSpec& spec, uint64_t seed) {
  Table table = make_random_table(spec, seed);
  for (TestColumn& column : table.features) {
    for (double& value : column.values)
      value = std::round(value * (column.name == "skewed" ? 0.2 : 4));
  }
  return table;
}

// Each split must gain as much as any other, and a leaf above `max_depth` must have no useful
// split.
void expect_best_splits(const Table& table, const Model& model, const Tree& tree,
                        size_t min_leaf_rows, int max_depth) {
  const Oracle oracle(table, model.criterion, min_leaf_rows);
  const std::vector<RowIndices> node_rows = route_rows(table, model, tree);
  const std::vector<int> depths = tree.compute_depths();
  for (NodeIndex node = 0; node < tree.nodes.size(); ++node) {
    const RowIndices& rows = node_rows[node];
    ASSERT_EQ(tree.stats[node].sample_count, rows.size());
    if (!tree.nodes[node].is_leaf()) {
      ASSERT_NEAR(oracle.compute_gain(rows, node_rows[node + 1]), oracle.compute_best_gain(rows),
                  1e-6);
    } else if (depths[node] < max_depth) {
      ASSERT_LT(oracle.compute_best_gain(rows), 1e-6);
    }
  }
}

void expect_best_forest_splits(const Table& table, const char* criterion, size_t min_leaf_rows) {
  const std::string options =
      fmt::format(R"({}, "n_trees": 2, "max_depth": 6, "criterion": "{}", "min_samples_leaf": {})",
                  kBagging, criterion, min_leaf_rows);
  SCOPED_TRACE(options);
  const Model model = train_test_model(table, options);
  for (size_t tree_index = 0; tree_index < 2; ++tree_index) {
    expect_best_splits(draw_bootstrap_sample(table, options, tree_index), model,
                       model.trees[tree_index], min_leaf_rows, 6);
  }
}

TEST(ForestOracle, SplitsAreTheBestOnTheBootstrapSample) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const int class_count = std::array{0, 2, 5}[seed % 3];
    const Table table =
        generate_discrete_table({700, class_count, seed % 2 == 1, seed % 4 < 2}, seed);
    const char* criterion = seed < 12 ? "gini" : "entropy";
    expect_best_forest_splits(table, class_count > 0 ? criterion : "squared_error",
                              1 + seed % 5 * 3);
  }
}

TEST(EnsembleOracle, CategorySplitsAreExactUnderAMinimumLeafSize) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const size_t min_leaf_rows = 2 + seed % 9;
    const Table table = make_category_table(0, seed);
    expect_best_forest_splits(table, "squared_error", min_leaf_rows);
    expect_best_forest_splits(make_category_table(2, seed), "gini", min_leaf_rows);
    const Model model = train_test_model(
        table, fmt::format(R"({}, "n_trees": 1, "max_depth": 3, "min_samples_leaf": {})",
                           kPlainBoosting, min_leaf_rows));
    expect_best_splits(table, model, model.trees[0], min_leaf_rows, 3);
  }
}

// The weights grow by `factor` with each value of one feature.
Table generate_skewed_weights(int class_count, double factor) {
  Table table = generate_discrete_table({6000, class_count, true}, 2);
  for (size_t row = 0; row < table.size(); ++row)
    table.weights[row] *= std::pow(factor, table.features[2].values[row] / 4);
  return table;
}

TEST(ForestOracle, LeafValuesArePreciseUnderAnyWeightRange) {
  const std::string options = fmt::format(R"({}, "n_trees": 1, "min_samples_leaf": 5)", kBagging);
  for (const double factor : {1.0, 1e4, 1e30}) {
    const Table table = generate_skewed_weights(0, factor);
    const Model model = train_test_model(table, options);
    const Table sample = draw_bootstrap_sample(table, options, 0);
    const std::vector<RowIndices> node_rows = route_rows(sample, model, model.trees[0]);
    for (NodeIndex node = 0; node < node_rows.size(); ++node) {
      const double expected = Oracle(sample, model.criterion, 1).compute_mean(node_rows[node]);
      ASSERT_NEAR(model.trees[0].stats[node].value, expected, 1e-9 * std::abs(expected)) << factor;
    }
  }
}

// On the root's fixed-point scale, the hessians of the low-weight rows are all below one unit.
TEST(EnsembleOracle, SplitsAmongLowWeightRowsAreTheBest) {
  Table table = generate_discrete_table({3000, 0, true}, 4);
  for (size_t row = 0; row < table.size(); ++row) {
    if (table.features[2].values[row] > 0) continue;
    table.weights[row] = 1e15;
    table.target[row] = 0;
  }
  const std::string options = fmt::format(R"({}, "n_trees": 1, "max_depth": 6)", kBagging);
  const Model forest = train_test_model(table, options);
  const Table sample = draw_bootstrap_sample(table, options, 0);
  const Model boosted = train_test_model(
      table,
      fmt::format(R"({}, "n_trees": 1, "max_depth": 6, "min_samples_leaf": 1)", kPlainBoosting));
  for (const auto& [model, rows] : {std::pair(&forest, &sample), {&boosted, &table}}) {
    const Tree& tree = model->trees[0];
    const Oracle oracle(*rows, model->criterion, 1);
    const std::vector<RowIndices> node_rows = route_rows(*rows, *model, tree);
    size_t low_weight_split_count = 0;
    for (NodeIndex node = 0; node < node_rows.size(); ++node) {
      if (tree.nodes[node].is_leaf() || tree.stats[node].weight > 1e-6) continue;
      ++low_weight_split_count;
      EXPECT_NEAR(oracle.compute_gain(node_rows[node], node_rows[node + 1]),
                  oracle.compute_best_gain(node_rows[node]), 1e-5)
          << model->options;
    }
    EXPECT_GT(low_weight_split_count, 5) << model->options;
  }
}

struct Derivatives {
  long double gradient;
  long double hessian;
};

// `scores` holds the raw score of each output for one row.
Derivatives compute_derivatives(Link link, const std::vector<double>& scores, size_t output,
                                double target) {
  const long double score = scores[output];
  if (link == Link::kIdentity) return {score - target, 1};
  if (link == Link::kLog) return {std::exp(score) - target, std::exp(score)};
  long double other_odds = link == Link::kLogit ? std::exp(-score) : 0;
  for (size_t i = 0; i < scores.size(); ++i)
    other_odds += i == output ? 0 : std::exp(scores[i] - score);
  const long double probability = 1 / (1 + other_odds);
  const bool is_label = target == (link == Link::kLogit ? 1 : static_cast<double>(output));
  return {is_label ? -other_odds * probability : probability,
          other_odds * probability * probability};
}

// The squared error is summed from doubles. The other losses have single-precision derivatives, so
// their tolerance is relative to the magnitudes of the gradients, which may cancel in the sum.
void expect_newton_steps(const Table& table, const char* more_options) {
  const Model model =
      train_test_model(table,
                       fmt::format(R"({}, "n_trees": 3, "max_depth": 5, "learning_rate": 0.5{})",
                                   kPlainBoosting, more_options),
                       2);
  std::vector<std::vector<double>> scores(table.size(), model.base_scores);
  std::vector<std::vector<double>> next_scores = scores;
  const long double max_step = model.link == Link::kIdentity ? HUGE_VAL
                               : model.link == Link::kLog    ? 2
                                                             : 5;
  for (const Tree& tree : model.trees) {
    if (tree.output_index == 0) scores = next_scores;
    const std::vector<RowIndices> node_rows = route_rows(table, model, tree);
    for (NodeIndex node = 0; node < tree.nodes.size(); ++node) {
      if (!tree.nodes[node].is_leaf()) continue;
      Derivatives sums{0, 0};
      long double magnitude = 0;
      for (const size_t row : node_rows[node]) {
        const auto [gradient, hessian] =
            compute_derivatives(model.link, scores[row], tree.output_index, table.target[row]);
        sums = {sums.gradient + table.get_weight(row) * gradient,
                sums.hessian + table.get_weight(row) * hessian};
        magnitude += table.get_weight(row) * std::abs(gradient);
        next_scores[row][tree.output_index] += tree.stats[node].value;
      }
      const auto expected =
          static_cast<double>(std::clamp(-sums.gradient / sums.hessian, -max_step, max_step) / 2);
      const double scale = model.link == Link::kIdentity
                               ? std::abs(expected)
                               : static_cast<double>(magnitude / sums.hessian / 2);
      ASSERT_NEAR(tree.stats[node].value, expected, 1e-6 * scale) << model.options;
    }
  }
}

TEST(BoostingOracle, LeafValuesArePreciseUnderAnyWeightRange) {
  for (const double factor : {1.0, 1e4, 1e30}) {
    SCOPED_TRACE(factor);
    for (const int class_count : {0, 2, 3})
      expect_newton_steps(generate_skewed_weights(class_count, factor), "");
    Table counts = generate_skewed_weights(0, factor);
    for (double& target : counts.target) target = std::floor(std::abs(target) * 3);
    expect_newton_steps(counts, R"(, "loss": "poisson")");
  }
}

TEST(BoostingOracle, LeafValuesArePreciseWhereOneClassDominates) {
  Table table = generate_discrete_table({6000, 3, true}, 2);
  for (size_t row = 0; row < table.size(); ++row)
    table.weights[row] *= table.target[row] == 0 ? 1e4 : 1;
  expect_newton_steps(table, "");
}

// Returns the smallest value that at least the fraction `quantile` of the values do not exceed.
double compute_quantile(std::vector<double> values, double quantile) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(std::ceil(quantile * static_cast<double>(values.size()))) - 1];
}

// Gradients of equal magnitude make splits tie, so this compares gains instead of predictions.
TEST(BoostingOracle, QuantileLossesTakeTheBestSplitsAndTheResidualQuantiles) {
  const Table table = generate_discrete_table({1500, 0, false, true}, 9);
  for (const auto& [loss, quantile] : {std::pair(R"("absolute_error")", 0.5),
                                       {R"("quantile", "quantile": 0.8)", 0.8},
                                       {R"("quantile", "quantile": 0.1)", 0.1}}) {
    const Model model = train_test_model(
        table,
        fmt::format(
            R"({}, "n_trees": 8, "max_depth": 3, "learning_rate": 0.25, "min_samples_leaf": 20, "loss": {})",
            kPlainBoosting, loss));
    ASSERT_EQ(model.base_scores[0], compute_quantile(table.target, quantile));
    std::vector<double> scores(table.size(), model.base_scores[0]);
    for (const Tree& tree : model.trees) {
      Table gradients = table;
      for (size_t row = 0; row < table.size(); ++row) {
        const double residual = table.target[row] - scores[row];
        gradients.target[row] = residual > 0 ? quantile : residual < 0 ? quantile - 1 : 0;
      }
      expect_best_splits(gradients, model, tree, 20, 3);
      const std::vector<RowIndices> node_rows = route_rows(table, model, tree);
      for (NodeIndex node = 0; node < tree.nodes.size(); ++node) {
        if (!tree.nodes[node].is_leaf()) continue;
        std::vector<double> residuals;
        for (const size_t row : node_rows[node]) {
          residuals.push_back(table.target[row] - scores[row]);
          scores[row] += tree.stats[node].value;
        }
        ASSERT_EQ(tree.stats[node].value, 0.25 * compute_quantile(residuals, quantile));
      }
    }
  }
}

void expect_sample_counts(const Table& table, const Model& model, const Tree& tree,
                          double mean_weight) {
  const std::vector<RowIndices> node_rows = route_rows(table, model, tree);
  ASSERT_GT(node_rows.size(), 3);
  for (NodeIndex node = 0; node < node_rows.size(); ++node) {
    ASSERT_EQ(tree.stats[node].sample_count, node_rows[node].size());
    ASSERT_GE(tree.stats[node].sample_count, 4);
    double weight = 0;
    for (const size_t row : node_rows[node]) weight += table.get_weight(row) / mean_weight;
    ASSERT_NEAR(tree.stats[node].weight, weight, 1e-9 * weight);
  }
}

TEST(EnsembleOracle, SamplesAndWeightsAreThoseOfTheRowsThatReachTheStoredNode) {
  for (const int class_count : {0, 2, 3}) {
    for (const size_t multiplier : {4, 60}) {
      Table table = make_random_table({3000, class_count, class_count != 2, true, true}, 5);
      double mean_weight = 0;
      for (size_t row = 0; row < table.size(); ++row) {
        table.features[5].values[row] +=
            static_cast<double>((row < 20 ? 100 + row : row % multiplier) * 7);
        mean_weight += table.get_weight(row) / static_cast<double>(table.size());
      }
      const std::string options =
          fmt::format(R"({}, "n_trees": 1, "min_samples_leaf": 4)", kBagging);
      const Model forest = train_test_model(table, options);
      expect_sample_counts(draw_bootstrap_sample(table, options, 0), forest, forest.trees[0],
                           mean_weight);
      const Model boosted = train_test_model(
          table,
          fmt::format(R"({}, "n_trees": 4, "max_depth": 8, "min_samples_leaf": 4)", kPlainBoosting),
          2);
      for (const Tree& tree : boosted.trees)
        expect_sample_counts(table, boosted, tree, mean_weight);
    }
  }
}

TEST(EnsembleOracle, ModelBytesDoNotDependOnRowOrderThreadsOrInstructionSet) {
  for (const int class_count : {0, 2, 3}) {
    Table table = make_random_table({16'000, class_count, class_count == 0, true, true}, 5);
    for (size_t row = 0; row < table.size(); ++row)
      table.features[5].values[row] += static_cast<double>(row % 50 * 7);
    std::vector<size_t> reversed_rows(table.size());
    std::iota(reversed_rows.rbegin(), reversed_rows.rend(), 0);
    for (const char* options :
         {R"("method": "forest", "n_trees": 7)", R"("method": "boost", "n_trees": 12)"}) {
      const std::string expected_bytes = encode_model(train_test_model(table, options));
      EXPECT_TRUE(encode_model(train_test_model(table.select_rows(reversed_rows), options, 3, 2)) ==
                  expected_bytes)
          << options;
      for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_TRUE(encode_model(train_test_model(table, options, 2)) == expected_bytes)
            << hwy::TargetName(target);
      }
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

// If each value has a bin, one iteration on the squared error with a learning rate of 1 gives the
// same predictions as an exact regression tree.
TEST(BoostingOracle, MatchesTheExactTreeIfEachValueHasABin) {
  Table table = make_random_table({40'000, 0, false, true, false}, 6);
  for (TestColumn& column : table.features) {
    for (double& value : column.values)
      value = std::round(value * (column.name == "skewed" ? 0.2 : 4));
  }
  table.features[3].values[77] = 5000;
  table.target[77] = 1000;
  const Model tree = train_test_model(table, R"("max_depth": 5)");
  const Model boosted = train_test_model(
      table, R"("method": "boost", "n_trees": 1, "learning_rate": 1, "l2": 0, "max_depth": 5,
      "min_samples_leaf": 1, "max_features": "all", "early_stopping": false)");
  for (size_t row = 0; row < 2000; ++row) {
    ASSERT_NEAR(
        boosted.base_scores[0] + boosted.trees[0].stats[table.find_leaf_index(boosted, row)].value,
        tree.trees[0].stats[table.find_leaf_index(tree, row)].value, 1e-3);
  }
}

// Histograms are built in groups of 4 and 16 columns, and small nodes read the row-major matrix.
TEST(BoostingOracle, LeavesHoldTheMeanResidualOfTheirRows) {
  const Table source = make_random_table({4099, 0, false, true, false}, 7);
  Table table{source.task, {}, source.target};
  for (const size_t feature_count : {1, 2, 3, 4, 15, 17, 33, 70}) {
    SCOPED_TRACE(feature_count);
    for (size_t i = table.features.size(); i < feature_count; ++i) {
      TestColumn& column = table.features.emplace_back(source.features[i % 5]);
      column.name += std::to_string(i);
      std::rotate(column.values.data(), &column.values[i], &column.values.back());
    }
    const Model model = train_test_model(
        table, R"("method": "boost", "n_trees": 1, "learning_rate": 1, "l2": 0, "max_depth": 30,
        "min_samples_leaf": 2, "max_features": "all", "subsample": 1, "early_stopping": false)");
    const Tree& tree = model.trees[0];
    std::vector<NodeStats> expected(tree.nodes.size());
    for (size_t row = 0; row < table.size(); ++row) {
      NodeStats& stats = expected[table.find_leaf_index(model, row)];
      ++stats.sample_count;
      stats.value += table.target[row] - model.base_scores[0];
    }
    ASSERT_GT(tree.leaf_count(), 100);
    for (NodeIndex node = 0; node < tree.nodes.size(); ++node) {
      if (!tree.nodes[node].is_leaf()) continue;
      ASSERT_EQ(tree.stats[node].sample_count, expected[node].sample_count);
      ASSERT_NEAR(tree.stats[node].value, expected[node].value / expected[node].sample_count, 1e-5);
    }
  }
}

}  // namespace
}  // namespace dtree::test
