// The loss of one prediction under each metric. dtree.evaluate and cross-validation both sum these.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>

#include "model/cv_record.h"
#include "model/tree.h"

namespace dtree {

// Computes the loss of one prediction for any actual label. It supports every classification metric
// except roc_auc, which is not a sum over rows.
class ClassLoss {
 public:
  ClassLoss(Metric metric, std::span<const ClassProbability> probabilities, uint32_t predicted,
            size_t class_count);

  double operator()(uint32_t actual) const;

 private:
  Metric metric_;
  std::span<const ClassProbability> probabilities_;
  uint32_t predicted_;
  double sum_squared_probabilities_ = 0;
  // This is 0.5 with two classes, where the Brier score by convention counts only one of them.
  double brier_scale_;
};

inline double compute_regression_loss(Metric metric, double predicted, double actual) {
  const double residual = predicted - actual;
  return metric == Metric::kMae ? std::abs(residual) : residual * residual;
}

// Converts a mean loss to the metric's score, or NaN if that is undefined. `variance` is the
// variance of the actual targets.
double convert_loss_to_score(Metric metric, double mean_loss, double variance);

// One row's outcome: its predicted probabilities and actual label, with its weight.
struct LabeledPrediction {
  std::span<const ClassProbability> probabilities;
  uint32_t actual;
  double weight;
};

// Returns the ROC AUC of `positive_label` for two classes, and otherwise the mean one-vs-rest AUC
// of the labels that occur. Returns NaN if fewer than two labels occur.
double compute_roc_auc(std::span<const LabeledPrediction> outcomes, size_t class_count,
                       uint32_t positive_label = 1);

// Returns outcome `index` with only the probabilities of the labels in [begin_label, end_label).
// They stay valid until the next call.
using PredictionReader =
    std::function<LabeledPrediction(size_t index, uint32_t begin_label, uint32_t end_label)>;

// This overload serves outcomes that are too large to decode all at once.
double compute_roc_auc(size_t outcome_count, const PredictionReader& read_outcome,
                       size_t class_count, uint32_t positive_label);

}  // namespace dtree
