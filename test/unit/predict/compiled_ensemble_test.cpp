// Compares each layout that ensemble_compiler.cpp can choose with a naive traversal.
#include "predict/compiled_ensemble.h"

#include <gtest/gtest.h>

#include "predict/synthetic_model.h"

namespace dtree::test::predict_compiled_ensemble {

using namespace predict_synthetic_model;
using NodeFormat = CompiledEnsemble::NodeFormat;

void expect_layout_and_leaves(const ModelSpec& spec, NodeFormat expected_format,
                              bool expects_top_levels = true) {
  SCOPED_TRACE(fmt::format("{} trees, {} features, depth {}, {} categories", spec.tree_count,
                           spec.feature_count, spec.depth, spec.category_count));
  const Model model = make_model(spec);
  const CompiledEnsemble ensemble(model);
  ASSERT_EQ(ensemble.node_format(), expected_format);
  ASSERT_EQ(ensemble.has_top_levels(), expects_top_levels);
  ASSERT_EQ(ensemble.has_deduplicated_leaves(), spec.method == Method::kForest);
  CompiledEnsemble::RowState state(ensemble);
  for (const std::vector<FeatureValue>& row : make_rows(spec)) {
    std::vector<double> expected;
    for (const Tree& tree : model.trees)
      expected.push_back(tree.stats[find_leaf_naively(tree, row)].value);
    const double expected_sum = std::accumulate(expected.begin(), expected.end(), 0.0);
    ensemble.load_row([&](size_t feature_index) { return row[feature_index]; }, state);
    for_each_instruction_set([&] {
      ASSERT_EQ(ensemble.sum_leaf_outputs(state), expected_sum);
      ensemble.find_leaves(state);
      for (size_t i = 0; i < expected.size(); ++i)
        ASSERT_EQ(ensemble.get_leaf_output(state.leaf_ids[i]), expected[i]) << "tree " << i;
    });
  }
}

TEST(CompiledEnsemble, HandlesPartialBlocksAndSumGroups) {
  for (const size_t tree_count : {1, 63, 64, 65, 257})
    expect_layout_and_leaves({.tree_count = tree_count}, NodeFormat::kNone);
}

TEST(CompiledEnsemble, BinsAtMost64Features) {
  expect_layout_and_leaves({.tree_count = 65, .feature_count = 64}, NodeFormat::kNone);
  expect_layout_and_leaves({.tree_count = 65, .feature_count = 65}, NodeFormat::kGeneral);
}

TEST(CompiledEnsemble, BinsAtMost255Thresholds) {
  expect_layout_and_leaves({.tree_count = 37, .threshold_count = 255}, NodeFormat::kNone);
  expect_layout_and_leaves({.tree_count = 37, .threshold_count = 256}, NodeFormat::kGeneral);
}

TEST(CompiledEnsemble, UsesCompactNodesBelowDepth6) {
  expect_layout_and_leaves({5, 4, 10, 6}, NodeFormat::kNone);
  expect_layout_and_leaves({5, 4, 10, 7}, NodeFormat::kBinned);
  expect_layout_and_leaves({130, 4, 10, 7}, NodeFormat::kBinned);
}

TEST(CompiledEnsemble, SplitsOnCategories) {
  expect_layout_and_leaves({65, 5, 10, 6, 9}, NodeFormat::kNone);
  expect_layout_and_leaves({5, 5, 10, 6, 40}, NodeFormat::kNone);
  expect_layout_and_leaves({5, 5, 10, 7, 9}, NodeFormat::kBitmask);
}

TEST(CompiledEnsemble, DeduplicatesForestLeaves) {
  expect_layout_and_leaves({5, 5, 10, 8, 0, Method::kForest}, NodeFormat::kBinned);
  expect_layout_and_leaves({5, 5, 10, 8, 9, Method::kForest}, NodeFormat::kBitmask);
}

TEST(CompiledEnsemble, OmitsTopLevelsForShallowOrFewTrees) {
  expect_layout_and_leaves({.tree_count = 65, .depth = 1}, NodeFormat::kGeneral, false);
  expect_layout_and_leaves({4, 5, 10, 7, 9}, NodeFormat::kGeneral, false);
}

}  // namespace dtree::test::predict_compiled_ensemble
