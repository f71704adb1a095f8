#include "plot/tree_layout.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::plot_tree_layout {

TEST(TreeLayout, CentersParentsAndSeparatesSiblings) {
  const Model model = make_example_model();
  const std::vector<double> widths(5, 10);
  EXPECT_EQ(compute_node_centers(build_outline(model.trees[0], 9), widths, 2),
            (std::vector<double>{11, 5, 17, 11, 23}));
}

}  // namespace dtree::test::plot_tree_layout
