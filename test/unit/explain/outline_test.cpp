#include "explain/outline.h"

#include <gtest/gtest.h>

#include "common/error.h"
#include "example_model.h"

namespace dtree::test::explain_outline {

TEST(Outline, HidesNodesBelowMaxDepth) {
  const Model model = make_example_model();
  const std::vector<OutlineNode> outline = build_outline(model.trees[0], 1);
  ASSERT_EQ(outline.size(), 3);
  EXPECT_TRUE(outline[1].is_left);
  EXPECT_EQ(outline[1].hidden_leaf_count, 0);
  EXPECT_EQ(outline[2].node_index, 2);
  EXPECT_EQ(outline[2].hidden_leaf_count, 2);
  EXPECT_THROW(build_outline(model.trees[0], -1), Error);
}

}  // namespace dtree::test::explain_outline
