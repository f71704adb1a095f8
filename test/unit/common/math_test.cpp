#include "common/math.h"

#include <gtest/gtest.h>

#include <cmath>

namespace dtree::test::common_math {

TEST(DeterministicMath, MatchesTheCLibraryWithinFourUlps) {
  for (const double x : {1e-300, 1e-9, 0.5, 1.0, 3.0, 699.0}) {
    EXPECT_DOUBLE_EQ(deterministic_log(x), std::log(x));
    EXPECT_DOUBLE_EQ(deterministic_log1p(x), std::log1p(x));
    EXPECT_DOUBLE_EQ(deterministic_exp(-x), std::exp(-x));
  }
  EXPECT_EQ(deterministic_exp(1e6), deterministic_exp(700));
}

TEST(DeterministicMath, UnitScaleIsAFinitePowerOfTwo) {
  EXPECT_EQ(compute_unit_scale(0), 1);
  EXPECT_EQ(compute_unit_scale(3), 0.25);
  EXPECT_EQ(compute_unit_scale(4), 0.125);
  EXPECT_EQ(compute_unit_scale(5e-324), 0x1p1023);
}

}  // namespace dtree::test::common_math
