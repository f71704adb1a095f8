#include "train/objective_kernels.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace dtree::test::train_objective_kernels {

// A logistic score is the softmax score of class 1 if that of class 0 is zero.
TEST(ObjectiveKernels, MatchDoublePrecisionAtVectorBoundaries) {
  for (const size_t row_count : {size_t{1}, size_t{15}, size_t{17}, kGradientBlockSize}) {
    std::vector<double> scores(2 * row_count, 0);
    std::vector<uint16_t> labels(row_count);
    for (size_t i = 0; i < row_count; ++i) {
      scores[row_count + i] = static_cast<double>(i % 61) - 30.25;
      labels[i] = i % 2;
    }
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      std::vector<GradientPair> logistic(row_count);
      std::vector<GradientPair> softmax(2 * row_count);
      compute_logistic_gradients(&scores[row_count], labels.data(), row_count, logistic.data());
      compute_softmax_gradients(scores.data(), labels.data(), row_count, 2, row_count,
                                softmax.data());
      for (size_t i = 0; i < row_count; ++i) {
        const double probability = 1 / (1 + std::exp(-scores[row_count + i]));
        const double complement = 1 / (1 + std::exp(scores[row_count + i]));
        for (const GradientPair pair : {logistic[i], softmax[row_count + i]}) {
          EXPECT_NEAR(pair.gradient / (labels[i] == 1 ? -complement : probability), 1, 2e-6);
          EXPECT_NEAR(pair.hessian / (probability * complement), 1, 2e-6);
        }
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(ObjectiveKernels, BoundsAreTheMaximumMagnitudes) {
  std::vector<GradientPair> gradients(33, {1, 0.25F});
  gradients[0].hessian = 2;
  gradients[32].gradient = -3;
  const GradientPair bounds = compute_gradient_bounds(gradients);
  EXPECT_EQ(bounds.gradient, 3);
  EXPECT_EQ(bounds.hessian, 2);
}

}  // namespace dtree::test::train_objective_kernels
