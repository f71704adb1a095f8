#include "io/lightgbm.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "io/binary_codec.h"

namespace dtree::test::io_lightgbm {

// Returns a file with one tree, whose root tests "x <= 1.5" and whose left child tests the
// categories {0, 2} of "kind".
std::string make_file(const std::string& leaf_values) {
  return "tree\nnum_tree_per_iteration=1\nmax_feature_idx=1\nobjective=binary sigmoid:2\n"
         "feature_names=x kind\nfeature_infos=[0.5:3] -1:0:1:2\n"
         "Tree=0\nnum_leaves=3\nnum_cat=1\nsplit_feature=0 1\nthreshold=1.5 0\n"
         "decision_type=10 1\nleft_child=1 -1\nright_child=-3 -2\nleaf_count=1 1 1\n"
         "cat_boundaries=0 1\ncat_threshold=5\nleaf_value=" +
         leaf_values + "\nend of trees\npandas_categorical:[[\"b\", \"a\", \"c\"]]\n";
}

TEST(LightgbmImport, ReadsThresholdsBitsetsAndLeaves) {
  const Model model = decode_model(import_lightgbm(make_file("1 2 3"), "{}"));
  const Tree& tree = model.trees[0];
  EXPECT_TRUE(tree.goes_left(tree.nodes[0], convert_number(ColumnType::kDouble, 1.5)));
  EXPECT_TRUE(tree.goes_left(tree.nodes[0], kMissingValue));
  EXPECT_TRUE(tree.goes_left(tree.nodes[1], find_category(model.features[1], "b")));
  EXPECT_FALSE(tree.goes_left(tree.nodes[1], find_category(model.features[1], "a")));
  EXPECT_EQ(tree.stats[4].value, 6);
}

TEST(LightgbmImport, ErrorNamesTheTreeAndTheKey) {
  EXPECT_THROW(import_lightgbm(make_file("1 2"), "{}"), Error);
  EXPECT_THROW(import_lightgbm(make_file("1 2 3 4"), "{}"), Error);
  try {
    import_lightgbm(make_file("1 x 3"), "{}");
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.message(), R"(invalid LightGBM model: tree 0, key "leaf_value": )"
                               R"(expected a floating-point number, got "x")");
  }
}

}  // namespace dtree::test::io_lightgbm
