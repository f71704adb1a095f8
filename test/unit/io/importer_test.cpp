#include "io/importer.h"

#include <gtest/gtest.h>

#include "io/binary_codec.h"

namespace dtree::test::io_importer {

// Imports a binary classifier with one split. Its leaves have the raw scores 1 and 2.
Model import_stump(std::string_view options, const SourceSplit& split) {
  Importer importer("test", ColumnType::kDouble, options);
  const std::array objectives{SourceObjective{"binary", Link::kLogit, Task::kClassification}};
  importer.set_objective(objectives, "binary", 1);
  importer.set_features({"x"});
  importer.add_tree(0, 3, [&](size_t node) -> SourceNode {
    if (node == 0) return split;
    return SourceLeaf{1, 1, static_cast<double>(node)};
  });
  return decode_model(std::move(importer).finish({0.5}));
}

TEST(Importer, ConvertsAThresholdOnCodesToACategorySet) {
  // Codes 0 and 1 and missing values reach the score 1. Only "a", code 2, reaches the score 2.
  const Model model = import_stump(R"({"categories": {"x": ["c", "b", "a"]}})",
                                   {1, 2, 0, true, std::nullopt, encode_float_key(1.5)});
  const Tree& tree = model.trees[0];
  const std::span<const uint32_t> left_codes = tree.category_sets[tree.nodes[0].operand];
  ASSERT_EQ(left_codes.size(), 1U);
  EXPECT_EQ(model.features[0].categories[left_codes[0]], "a");
  EXPECT_FALSE(tree.nodes[0].missing_left);
  EXPECT_EQ(tree.stats[1].value, 2);
}

TEST(Importer, NegatesTheScoresIfSortingExchangesTheLabels) {
  const Model model = import_stump(R"({"labels": ["yes", "no"]})", {1, 2, 0});
  EXPECT_EQ(model.labels[0], "no");
  EXPECT_EQ(model.base_scores[0], -0.5);
  EXPECT_EQ(model.trees[0].stats[1].value, -1);
}

TEST(Importer, RejectsInvalidIndices) {
  for (const SourceSplit& split : {SourceSplit{0, 2, 0}, {1, 1, 0}, {1, 3, 0}, {1, 2, 1}})
    EXPECT_THROW(import_stump("{}", split), Error);
}

}  // namespace dtree::test::io_importer
