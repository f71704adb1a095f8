#include "learner/histogram/gradient_discretizer.h"

#include <gtest/gtest.h>

namespace dtree::test::histogram_gradient_discretizer {

TEST(GradientDiscretizer, SumsAtTheBoundsDoNotOverflow) {
  for (const int64_t row_count : {1, 1023, 1024}) {
    const GradientDiscretizer discretizer(row_count, {3, 0.75F});
    HistogramBin sums{0, 0};
    for (int64_t i = 0; i < row_count; ++i) sums = sums + discretizer.discretize_pair({-3, 0.75F});
    EXPECT_EQ(sums.get_row_count(discretizer.row_count_bits), row_count);
    const double leaf_value = -static_cast<double>(sums.gradient) / discretizer.get_hessian(sums);
    EXPECT_NEAR(leaf_value * discretizer.get_leaf_value_unit(), 4, 1e-9);
  }
}

TEST(GradientDiscretizer, AZeroHessianIsRoundedUp) {
  const GradientDiscretizer discretizer(100, {1, 1});
  EXPECT_EQ(discretizer.get_hessian(discretizer.discretize_pair({0, 0})), 1);
}

}  // namespace dtree::test::histogram_gradient_discretizer
