#include "model/link.h"

#include <gtest/gtest.h>

#include <cmath>

namespace dtree::test::model_link {

Prediction predict(Link link, size_t class_count, const std::vector<double>& raw_scores) {
  static std::vector<ClassProbability> probabilities;
  return apply_inverse_link(link, class_count, raw_scores, probabilities);
}

TEST(InverseLink, GivesRegressionValues) {
  EXPECT_EQ(predict(Link::kIdentity, 0, {3}).value, 3);
  EXPECT_DOUBLE_EQ(predict(Link::kLog, 0, {std::log(3)}).value, 3);
  EXPECT_DOUBLE_EQ(predict(Link::kLog1p, 0, {std::log(3)}).value, 2);
  EXPECT_DOUBLE_EQ(predict(Link::kLogit, 0, {std::log(3)}).value, 0.75);
}

TEST(InverseLink, GivesClassProbabilitiesWithoutOverflow) {
  EXPECT_EQ(predict(Link::kIdentity, 2, {0.25}).probabilities[0].probability, 0.75);
  EXPECT_DOUBLE_EQ(predict(Link::kLogit, 2, {std::log(3)}).probabilities[0].probability, 0.25);
  EXPECT_DOUBLE_EQ(predict(Link::kSoftmax, 3, {5000, 0, 5000}).probabilities[2].probability, 0.5);
}

}  // namespace dtree::test::model_link
