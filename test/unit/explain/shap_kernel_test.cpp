#include "explain/shap_kernel.h"

#include <gtest/gtest.h>

namespace dtree::test::explain_shap_kernel {

// This is the worked example of tree_shap.h. Its integrands are linear, so the midpoint rule is
// exact.
TEST(ShapKernel, IntegratesTheWorkedExample) {
  const std::vector<ShapNode> nodes{{{.feature = 0}, 1, {0.5, 0.5}, {1, 0}, {2, 0}, 0, 0},
                                    {{.feature = 1}, 1, {0.25, 0.75}, {8, 0}, {0, 0}, 0, 1}};
  const std::array<uint64_t, 6> one_fraction_masks{UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                   0,          UINT64_MAX, 0};
  std::vector<PointVector> scratch(5);
  std::vector<PointVector> sums(2);
  integrate_tree(nodes, one_fraction_masks.data(), {{0.5, 0.5, 0.5, 0.5}}, {{1, 0, 0, 0}},
                 scratch.data(), sums.data());
  EXPECT_DOUBLE_EQ(sums[0][0], 2.5);
  EXPECT_DOUBLE_EQ(sums[1][0], 4.5);
}

}  // namespace dtree::test::explain_shap_kernel
