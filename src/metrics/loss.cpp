#include "metrics/loss.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "common/interrupt.h"
#include "common/math.h"
#include "common/memory.h"

namespace dtree {
namespace {

// The weights of the positive and negative rows that have one predicted probability, `score`.
struct ScoredWeights {
  double score;
  double positive_weight;
  double negative_weight;

  auto operator<=>(const ScoredWeights&) const = default;
};

// Returns the weighted fraction of (positive, negative) pairs that are ranked correctly, where a
// tie counts as half. Rows that are not in `entries` have the score 0.
double compute_binary_auc(TrackedVector<ScoredWeights>& entries, double total_positive_weight,
                          double total_negative_weight) {
  ScoredWeights unlisted{0, total_positive_weight, total_negative_weight};
  for (const ScoredWeights& entry : entries)
    unlisted = {0, unlisted.positive_weight - entry.positive_weight,
                unlisted.negative_weight - entry.negative_weight};
  entries.push_back(unlisted);
  sort_interruptibly(entries);
  double auc = 0;
  double negative_weight_below = 0;
  for (size_t i = 0; i < entries.size();) {
    ScoredWeights tied{entries[i].score, 0, 0};
    for (; i < entries.size() && entries[i].score == tied.score; ++i) {
      tied = {tied.score, tied.positive_weight + entries[i].positive_weight,
              tied.negative_weight + entries[i].negative_weight};
    }
    auc += tied.positive_weight / total_positive_weight *
           ((negative_weight_below + tied.negative_weight / 2) / total_negative_weight);
    negative_weight_below += tied.negative_weight;
  }
  return auc;
}

}  // namespace

ClassLoss::ClassLoss(Metric metric, std::span<const ClassProbability> probabilities,
                     uint32_t predicted, size_t class_count)
    : metric_(metric),
      probabilities_(probabilities),
      predicted_(predicted),
      brier_scale_(class_count == 2 ? 0.5 : 1) {
  if (metric != Metric::kBrier) return;
  for (const ClassProbability& entry : probabilities)
    sum_squared_probabilities_ += entry.probability * entry.probability;
}

double ClassLoss::operator()(uint32_t actual) const {
  if (metric_ != Metric::kBrier && metric_ != Metric::kLogLoss) return actual == predicted_ ? 0 : 1;
  const double probability = find_probability(probabilities_, actual);
  if (metric_ == Metric::kBrier)
    return brier_scale_ * std::max(0.0, 1 - 2 * probability + sum_squared_probabilities_);
  // scikit-learn's log_loss clips at the same value.
  constexpr double kClip = std::numeric_limits<double>::epsilon();
  return -deterministic_log(std::clamp(probability, kClip, 1 - kClip));
}

double convert_loss_to_score(Metric metric, double mean_loss, double variance) {
  if (metric == Metric::kRmse) return std::sqrt(mean_loss);
  if (metric == Metric::kR2) return variance > 0 ? 1 - mean_loss / variance : NAN;
  // The conversion is its own inverse, so it also turns an error rate into an accuracy.
  return convert_score_to_error(metric, mean_loss);
}

double compute_roc_auc(std::span<const LabeledPrediction> outcomes, size_t class_count,
                       uint32_t positive_label) {
  const auto read_outcome = [&](size_t index, uint32_t begin_label, uint32_t end_label) {
    LabeledPrediction outcome = outcomes[index];
    outcome.probabilities = {
        std::ranges::lower_bound(outcome.probabilities, begin_label, {}, &ClassProbability::label),
        std::ranges::lower_bound(outcome.probabilities, end_label, {}, &ClassProbability::label)};
    return outcome;
  };
  return compute_roc_auc(outcomes.size(), read_outcome, class_count, positive_label);
}

double compute_roc_auc(size_t outcome_count, const PredictionReader& read_outcome,
                       size_t class_count, uint32_t positive_label) {
  std::vector<double> class_weights(class_count);
  double total_weight = 0;
  for (size_t i = 0; i < outcome_count; ++i) {
    poll_interrupts(i);
    const LabeledPrediction outcome = read_outcome(i, 0, 0);
    class_weights[outcome.actual] += outcome.weight;
    total_weight += outcome.weight;
  }
  const auto present_class_count =
      std::ranges::count_if(class_weights, [](double weight) { return weight > 0; });
  if (present_class_count < 2) return NAN;

  // Only a few labels are ranked in each pass, so memory does not grow with the number of classes.
  constexpr uint32_t kLabelsPerPass = 8;
  std::array<TrackedVector<ScoredWeights>, kLabelsPerPass> rankings;
  const auto collect_scores = [&](uint32_t begin_label, uint32_t end_label) {
    for (TrackedVector<ScoredWeights>& ranking : rankings) ranking.clear();
    for (size_t i = 0; i < outcome_count; ++i) {
      poll_interrupts(i);
      const LabeledPrediction outcome = read_outcome(i, begin_label, end_label);
      for (const auto [label, probability] : outcome.probabilities) {
        const double positive_weight = label == outcome.actual ? outcome.weight : 0;
        rankings[label - begin_label].push_back(
            {probability, positive_weight, outcome.weight - positive_weight});
      }
    }
  };
  if (class_count == 2) {
    collect_scores(positive_label, positive_label + 1);
    return compute_binary_auc(rankings[0], class_weights[positive_label],
                              class_weights[1 - positive_label]);
  }
  double sum = 0;
  for (uint32_t label = 0; label < class_count; ++label) {
    if (label % kLabelsPerPass == 0) collect_scores(label, label + kLabelsPerPass);
    if (class_weights[label] > 0)
      sum += compute_binary_auc(rankings[label % kLabelsPerPass], class_weights[label],
                                total_weight - class_weights[label]);
  }
  return sum / static_cast<double>(present_class_count);
}

}  // namespace dtree
