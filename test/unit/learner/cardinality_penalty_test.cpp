#include "learner/cardinality_penalty.h"

#include <gtest/gtest.h>

namespace dtree::test::learner_cardinality_penalty {

TEST(CardinalityPenalty, GrowsWithEachGroupBeyondTwoDownToTheMinimumGain) {
  EXPECT_EQ(apply_cardinality_penalty(10, 2, 0.5, 3, 1), 10);
  EXPECT_EQ(apply_cardinality_penalty(10, 6, 0.5, 3, 1), 4);
  EXPECT_EQ(apply_cardinality_penalty(10, 60, 0.5, 3, 1), 1);
}

}  // namespace dtree::test::learner_cardinality_penalty
