#include "train/validation_set.h"

#include <numeric>

#include "metrics/loss.h"

namespace dtree {

ValidationSet::ValidationSet(const TrainingSet& set, TrackedVector<RowIndex> row_indices,
                             Metric metric)
    : set_(set), row_indices_(std::move(row_indices)), metric_(metric) {
  // Balanced accuracy is the accuracy when every class has the same total weight.
  const bool is_balanced = metric == Metric::kBalancedAccuracy;
  std::vector<double> class_weights(set.class_count);
  for (const RowIndex row : row_indices_) {
    if (is_balanced) class_weights[set.labels[row]] += set.get_weight(row);
  }
  for (const RowIndex row : row_indices_) {
    weights_.push_back(set.get_weight(row) / (is_balanced ? class_weights[set.labels[row]] : 1));
  }
  const double total_weight = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total_weight;
  if (metric != Metric::kR2) return;

  // Subtracting the first target makes the variance of equal targets exactly 0.
  const auto get_shifted_target = [&](size_t i) {
    return set.targets[row_indices_[i]] - set.targets[row_indices_[0]];
  };
  double mean = 0;
  for (size_t i = 0; i < size(); ++i) mean += weights_[i] * get_shifted_target(i);
  for (size_t i = 0; i < size(); ++i) {
    target_variance_ +=
        weights_[i] * compute_regression_loss(Metric::kMse, mean, get_shifted_target(i));
  }
}

double ValidationSet::convert_mean_loss_to_score(double mean_loss) const {
  return convert_loss_to_score(metric_, mean_loss, target_variance_);
}

double ValidationSet::compute_score(
    const std::function<Prediction(size_t validation_index)>& predict) const {
  double mean_loss = 0;
  JaggedArray<ClassProbability> all_probabilities;
  for (size_t i = 0; i < size(); ++i) {
    poll_interrupts(i);
    const RowIndex row = row_indices_[i];
    const auto [probabilities, value] = predict(i);
    if (metric_ == Metric::kRocAuc) {
      all_probabilities.push_back(probabilities);
    } else if (set_.class_count == 0) {
      mean_loss += weights_[i] * compute_regression_loss(metric_, value, set_.targets[row]);
    } else {
      const ClassLoss class_loss(metric_, probabilities, argmax_class(probabilities),
                                 set_.class_count);
      mean_loss += weights_[i] * class_loss(set_.labels[row]);
    }
  }
  if (metric_ != Metric::kRocAuc) return convert_mean_loss_to_score(mean_loss);
  TrackedVector<LabeledPrediction> predictions;
  predictions.reserve(size());
  for (size_t i = 0; i < size(); ++i) {
    predictions.push_back({all_probabilities[i], set_.labels[row_indices_[i]], weights_[i]});
  }
  return compute_roc_auc(predictions, set_.class_count);
}

}  // namespace dtree
