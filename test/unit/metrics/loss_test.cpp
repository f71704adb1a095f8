#include "metrics/loss.h"

#include <gtest/gtest.h>
#include <random>

namespace dtree::test::metrics_loss {

TEST(Loss, MatchesDefinitions) {
  const std::vector<ClassProbability> probabilities{{0, 0.25}, {1, 0.75}};
  EXPECT_DOUBLE_EQ(ClassLoss(Metric::kBrier, probabilities, 1, 2)(1), 0.0625);
  EXPECT_NEAR(ClassLoss(Metric::kLogLoss, probabilities, 1, 2)(0), std::log(4), 1e-14);
  EXPECT_EQ(ClassLoss(Metric::kAccuracy, probabilities, 1, 2)(0), 1);
  EXPECT_EQ(convert_loss_to_score(Metric::kRmse, 9, 0), 3);
  EXPECT_TRUE(std::isnan(convert_loss_to_score(Metric::kR2, 1, 0)));
}

double compute_pairwise_auc(std::span<const LabeledPrediction> outcomes, uint32_t label) {
  double correct_weight = 0;
  double total_weight = 0;
  for (const auto& [positive_scores, positive_label, positive_weight] : outcomes) {
    for (const auto& [negative_scores, negative_label, negative_weight] : outcomes) {
      if (positive_label != label || negative_label == label) continue;
      const double difference =
          find_probability(positive_scores, label) - find_probability(negative_scores, label);
      const double credit = difference > 0 ? 1 : difference == 0 ? 0.5 : 0;
      correct_weight += positive_weight * negative_weight * credit;
      total_weight += positive_weight * negative_weight;
    }
  }
  return correct_weight / total_weight;
}

// Eight labels are ranked per pass, so 8 and 9 classes are the boundary.
TEST(Loss, RocAucMatchesPairwiseCount) {
  std::mt19937 random(1);
  for (const uint32_t class_count : {2, 8, 9}) {
    std::vector<std::vector<ClassProbability>> rows(40);
    std::vector<LabeledPrediction> outcomes;
    for (uint32_t i = 0; i < rows.size(); ++i) {
      for (uint32_t label = 0; label < class_count; ++label) {
        if (const auto level = random() % 4; level > 0) rows[i].push_back({label, level / 4.0});
      }
      outcomes.push_back({rows[i], i % class_count, 1.0 + i % 3});
    }
    double expected = 0;
    for (uint32_t label = 0; label < class_count; ++label)
      expected += compute_pairwise_auc(outcomes, label) / class_count;
    if (class_count == 2) expected = compute_pairwise_auc(outcomes, 1);
    EXPECT_NEAR(compute_roc_auc(outcomes, class_count), expected, 1e-12) << class_count;
  }
}

}  // namespace dtree::test::metrics_loss
