// Combines the leaves that a row reaches in a compiled ensemble into raw scores and a prediction.
//
// The raw score of an output is base score + (sum of its leaf outputs) / (total tree weight). Trees
// are summed in order, in groups of kTreesPerSumGroup, so that the result equals that of the
// exported SQL bit for bit.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/link.h"
#include "predict/compiled_ensemble.h"

namespace dtree {

// Returns the raw score of `label` for a model with the identity link, where it is the prediction
// itself. A regressor ignores `label`.
inline double get_identity_link_score(const Model& model, Prediction prediction, uint32_t label) {
  return model.is_classifier() ? find_probability(prediction.probabilities, label)
                               : prediction.value;
}

// A scorer has mutable buffers, so each thread needs its own.
class EnsembleScorer {
 public:
  // `model` and `ensemble` must outlive the scorer.
  EnsembleScorer(const Model& model, const CompiledEnsemble& ensemble);

  // The probabilities in the result are valid until the next call.
  template <typename GetValue>
  Prediction predict(GetValue&& get_value) {
    ensemble_.load_row(get_value, *row_);
    return apply_inverse_link(model_.link, model_.labels.size(), compute_raw_scores(),
                              probabilities_);
  }

  // Returns the score of `label` before the inverse link. A regressor ignores `label`.
  template <typename GetValue>
  double predict_raw(GetValue&& get_value, uint32_t label) {
    if (model_.link == Link::kIdentity)
      return get_identity_link_score(model_, predict(get_value), label);
    ensemble_.load_row(get_value, *row_);
    return model_.get_output_sign(label) * compute_raw_scores()[model_.get_output_index(label)];
  }

 private:
  // Returns one score for each output, for the row that is loaded in row_.
  std::span<const double> compute_raw_scores();
  void sum_leaves_by_output();

  const Model& model_;
  const CompiledEnsemble& ensemble_;
  double total_tree_weight_ = 1;
  std::vector<uint32_t> output_index_by_tree_;
  std::unique_ptr<CompiledEnsemble::RowState> row_;
  std::vector<double> group_sums_;  // These are all 0 between groups of trees.
  std::vector<double> raw_scores_;
  std::vector<ClassProbability> probabilities_;
};

}  // namespace dtree
