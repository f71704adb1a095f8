#include "io/packed_trees.h"

#include <gtest/gtest.h>

#include "model/sample_model.h"

namespace dtree::test::io_packed_trees {

using sample_model::get_error_message;
using sample_model::make_forest;

std::string pack_to_string(const Model& model) {
  const UntrackedVector<uint8_t> bytes = pack_trees(model);
  return {bytes.begin(), bytes.end()};
}

Model unpack_forest(const std::string& bytes) {
  Model model = make_forest();
  model.trees.clear();
  unpack_trees(bytes, model);
  return model;
}

TEST(PackedTrees, MatchesTheDocumentedFormat) {
  const std::string expected{
      0, 2, 5,                  // The tree has output 0, weight 1 and 5 nodes.
      1, 0, 10,                 // Node 0 splits feature 0 at key 5.
      3, 1, 0,  1, 1,           // Node 1 splits feature 1 by the new set {1}.
      0, 1, 2,  1, 0, 2,        // Node 2 has 1 row of label 0.
      0, 1, 2,  1, 1, 2,        // Node 3 has 1 row of label 1.
      0, 2, 3,  2, 0, 2, 1, 2,  // Node 4 has 1 row of each label.
  };
  EXPECT_EQ(pack_to_string(make_forest()), expected);
  // Unpacking adds the statistics of the splits, which do not affect the bytes.
  const Model unpacked = unpack_forest(expected);
  EXPECT_TRUE(unpacked.has_split_stats(unpacked.trees[0]));
  EXPECT_EQ(pack_to_string(unpacked), expected);
}

TEST(PackedTrees, ErrorsNameTheTreeAndNode) {
  const std::string tree = pack_to_string(make_forest());
  EXPECT_EQ(get_error_message([&] { unpack_forest(tree + tree.substr(0, tree.size() - 1)); }),
            "invalid model: the packed trees are truncated in tree 1, node 4");
  EXPECT_EQ(get_error_message([&] { unpack_forest(std::string(tree).replace(8, 1, "\7")); }),
            "invalid model: tree 0, node 1 has category set ID 7, expected at most 0");
}

}  // namespace dtree::test::io_packed_trees
