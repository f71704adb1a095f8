// Rows that a model was not trained on, and the model's weighted score on them.
#pragma once

#include <functional>

#include "dataset/training_set.h"
#include "model/cv_record.h"

namespace dtree {

// A validation index is a position in `row_indices`. A score is a value of `metric`.
class ValidationSet {
 public:
  // The order of `row_indices` must be reproducible, because it affects floating-point sums.
  ValidationSet(const TrainingSet& set, TrackedVector<RowIndex> row_indices, Metric metric);

  size_t size() const { return row_indices_.size(); }
  RowIndex get_row_index(size_t validation_index) const { return row_indices_[validation_index]; }
  // The weights are normalized to sum to 1.
  double get_weight(size_t validation_index) const { return weights_[validation_index]; }

  double convert_mean_loss_to_score(double mean_loss) const;
  // A result of `predict` has to stay valid only until its next call.
  double compute_score(const std::function<Prediction(size_t validation_index)>& predict) const;

 private:
  const TrainingSet& set_;
  const TrackedVector<RowIndex> row_indices_;
  const Metric metric_;
  TrackedVector<double> weights_;
  double target_variance_ = 0;  // This is computed only for the metric r2.
};

}  // namespace dtree
