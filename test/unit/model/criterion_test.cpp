#include "model/criterion.h"

#include <gtest/gtest.h>

namespace dtree::test::model_criterion {

TEST(Criterion, MatchesHandComputedImpurities) {
  const std::vector<double> class_weights{2, 0, 1, 1};
  EXPECT_DOUBLE_EQ(compute_class_impurity(Criterion::kGini, class_weights), 0.625);
  EXPECT_DOUBLE_EQ(compute_class_impurity(Criterion::kEntropy, class_weights), 1.5);
  EXPECT_EQ(compute_class_impurity(Criterion::kEntropy, std::vector<double>{0, 3}), 0);
}

}  // namespace dtree::test::model_criterion
