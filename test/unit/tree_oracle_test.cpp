// Randomized tests of single trees: comparisons with brute force, and reproducibility.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>

#include "io/binary_codec.h"
#include "oracle.h"
#include "training_fixture.h"

namespace dtree::test::tree_oracle {

int draw_int(int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); }
bool draw_bool() { return draw_int(2) == 1; }

TableSpec draw_recipe(size_t row_count) {
  return {row_count, *rc::gen::element(0, 2, 3, 7), draw_bool(), draw_bool(), draw_bool()};
}

std::string draw_criterion(const TableSpec& spec) {
  const char* name = draw_bool() ? "gini" : "entropy";
  return fmt::format(R"("criterion": "{}")", spec.class_count == 0 ? "squared_error" : name);
}

// Checks that every split has the maximum gain. Among splits with equal gains, any is accepted.
void check_against_oracle(const TableSpec& spec, int max_depth) {
  const size_t min_leaf_rows = *rc::gen::element(1, 1, 3, 20);
  const Table table = make_random_table(spec, draw_int(1 << 30));
  const Model model =
      train_test_model(table, fmt::format(R"({}, "max_depth": {}, "min_samples_leaf": {})",
                                          draw_criterion(spec), max_depth, min_leaf_rows));
  const Tree& tree = model.trees[0];
  const std::vector<RowIndices> node_rows = route_rows(table, model, tree);
  const Oracle oracle(table, model.criterion, min_leaf_rows);
  const std::vector<int> depths = tree.compute_depths();
  for (NodeIndex node = 0; node < tree.nodes.size(); ++node) {
    const RowIndices& rows = node_rows[node];
    RC_ASSERT(tree.stats[node].sample_count == rows.size());
    RC_ASSERT(std::abs(tree.stats[node].impurity - oracle.compute_impurity(rows)) < 1e-10);
    RC_ASSERT(spec.class_count > 0 ||
              std::abs(tree.stats[node].value - oracle.compute_mean(rows)) < 1e-12);
    if (!tree.nodes[node].is_leaf()) {
      RC_ASSERT(std::abs(tree.compute_gain(node) - oracle.compute_best_gain(rows)) < 1e-10);
    } else if (depths[node] < max_depth && tree.stats[node].impurity > 0) {
      RC_ASSERT(oracle.compute_best_gain(rows) < 0);
    }
  }
}

RC_GTEST_PROP(TreeOracle, SmallTableSearchIsExact, ()) {
  check_against_oracle(draw_recipe(1 + draw_int(150)), 100);
}

RC_GTEST_PROP(TreeOracle, HistogramSearchIsExact, ()) {
  check_against_oracle(draw_recipe(300 + draw_int(3000)), 4);
}

// The trees are deep enough to switch from histograms to presorted rows.
RC_GTEST_PROP(TreeOracle, PresortedSearchIsExact, ()) {
  TableSpec spec = draw_recipe(300 + draw_int(900));
  spec.is_weighted = false;
  spec.class_count = *rc::gen::element(0, 2);
  check_against_oracle(spec, 100);
}

// Rare categories have the extreme means, so the leaf size often forbids the best prefix.
TEST(TreeOracle, CategorySplitsAreExactUnderAMinimumLeafSize) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const int class_count = std::array{0, 2, 3}[seed % 3];
    const Table table = make_category_table(class_count, seed);
    const size_t min_leaf_rows = 2 + seed % 17;
    const Model model = train_test_model(
        table, fmt::format(R"("max_depth": 1, "min_samples_leaf": {}{})", min_leaf_rows,
                           class_count > 0 && seed % 4 < 2 ? R"(, "criterion": "entropy")" : ""));
    const Tree& tree = model.trees[0];
    const RowIndices rows = route_rows(table, model, tree)[0];
    EXPECT_NEAR(tree.nodes.size() > 1 ? tree.compute_gain(0) : -1,
                Oracle(table, model.criterion, min_leaf_rows).compute_best_gain(rows), 1e-10)
        << seed;
  }
}

TEST(TreeOracle, LeafValuesArePreciseUnderAnySpreadOfWeights) {
  Table table = make_random_table({3000, 0, true}, 3);
  for (size_t row = 0; row < table.size(); ++row)
    table.weights[row] *= std::pow(1e30, table.features[2].values[row]);
  const Model model = train_test_model(table, R"("max_depth": 12)");
  const Tree& tree = model.trees[0];
  const std::vector<RowIndices> node_rows = route_rows(table, model, tree);
  for (NodeIndex node = 0; node < tree.nodes.size(); ++node) {
    const double expected = Oracle(table, model.criterion, 1).compute_mean(node_rows[node]);
    ASSERT_NEAR(tree.stats[node].value, expected, 1e-9 * std::abs(expected));
  }
}

// With no signal, every bin could hold the best split, so the search uses sub-bins.
TEST(TreeOracle, SubBinSearchIsExact) {
  for (const int class_count : {0, 2, 3}) {
    Table table =
        make_random_table({60'000, class_count, class_count == 2, true, false}, class_count);
    std::shuffle(table.target.begin(), table.target.end(), std::mt19937(1));
    const Model model = train_test_model(table, R"("max_depth": 1, "min_samples_leaf": 500)");
    RowIndices rows(table.size());
    std::iota(rows.begin(), rows.end(), 0);
    EXPECT_NEAR(model.trees[0].compute_gain(0),
                Oracle(table, model.criterion, 500).compute_best_gain(rows), 1e-13);
  }
}

RC_GTEST_PROP(TreeOracle, ModelIsIndependentOfRowOrderAndThreadCount, ()) {
  const TableSpec spec = draw_recipe(draw_int(10) == 0 ? 30'000 : 1 + draw_int(1500));
  const Table table = make_random_table(spec, draw_int(1 << 30));
  const std::string options =
      draw_criterion(spec) +
      *rc::gen::element<std::string>(R"(, "ccp_alpha": 0)", R"(, "max_leaf_nodes": 40)");
  std::vector<size_t> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(draw_int(1000)));
  RC_ASSERT(encode_model(train_test_model(table, options)) ==
            encode_model(train_test_model(table.select_rows(order), options, 3, 4)));
}

// In a grid search, the tree of each leaf size starts from that of the previous size.
RC_GTEST_PROP(TreeOracle, GridSearchScoresMatchSeparateTrainings, ()) {
  const TableSpec spec = draw_recipe(draw_int(20) == 0 ? 25'000 : 20 + draw_int(600));
  const Table table = make_random_table(spec, draw_int(1 << 30));
  const std::string common_options = draw_criterion(spec) + R"(, "cv": 3, )";
  const Model tuned = train_test_model(
      table,
      common_options + R"("tune": {"min_samples_leaf": [9, 1, 0.3, 3], "max_depth": [3, 30]})",
      1 + draw_int(4));
  RC_ASSERT(tuned.cv.value().candidates.size() == size_t{8});
  for (const auto& [options, score] : tuned.cv.value().candidates) {
    const Model single =
        train_test_model(table, common_options + options.substr(1, options.size() - 2));
    // The statistics of a truncated node were summed from its children, so they round differently.
    RC_ASSERT(std::abs(score.mean - single.cv.value().candidates.at(0).score.mean) < 1e-12);
  }
}

TEST(TreeOracle, ModelIsIndependentOfTheInstructionSet) {
  for (const TableSpec& spec :
       {TableSpec{20'000, 0, true, true, true}, TableSpec{20'000, 2, false, false, true}}) {
    const Table table = make_random_table(spec, 7);
    const std::string expected = encode_model(train_test_model(table, R"("max_depth": 12)"));
    run_with_each_instruction_set([&] {
      EXPECT_TRUE(encode_model(train_test_model(table, R"("max_depth": 12)")) == expected);
    });
  }
}

}  // namespace dtree::test::tree_oracle
