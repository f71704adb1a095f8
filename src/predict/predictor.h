// The interface for predicting with any kind of model, and its two implementations.
//
// The classes are templates over the row reader, so that a row costs one virtual call and reading a
// feature costs none. A RowReader has these members:
//
//   FeatureValue operator()(size_t feature_index)   is required.
//   read_reals                                      is optional; see CompiledEnsemble::load_row.
//   get_raw_fields and find_raw_field               are optional; see tree_predictor.h.
#pragma once

#include <memory>
#include <optional>

#include "predict/ensemble_scorer.h"
#include "predict/tree_predictor.h"

namespace dtree {

// A predictor has mutable buffers, so each thread needs its own.
template <typename RowReader>
class Predictor {
 public:
  virtual ~Predictor() = default;

  // The probabilities in the result are valid until the next call.
  virtual Prediction predict(RowReader& row) = 0;
  // Returns the index of the predicted label. The model must be a classifier.
  virtual uint32_t predict_label(RowReader& row) = 0;
  // Returns the score of `label` before the inverse link, which is what its SHAP values sum to. A
  // regressor ignores `label`.
  virtual double predict_raw(RowReader& row, uint32_t label) = 0;
  // Returns the leaf that determines the prediction, or nullopt if the model has no such single
  // leaf.
  virtual std::optional<NodeIndex> predict_leaf(RowReader& row) = 0;
};

template <typename RowReader>
class SingleTreePredictor final : public Predictor<RowReader> {
 public:
  explicit SingleTreePredictor(const Model& model) : model_(model), tree_predictor_(model) {}

  Prediction predict(RowReader& row) override {
    return model_.get_node_prediction(model_.trees[0], tree_predictor_.predict(row).node_index);
  }
  uint32_t predict_label(RowReader& row) override { return tree_predictor_.predict(row).label; }
  double predict_raw(RowReader& row, uint32_t label) override {
    return get_identity_link_score(model_, predict(row), label);
  }
  std::optional<NodeIndex> predict_leaf(RowReader& row) override {
    return tree_predictor_.predict(row).node_index;
  }

 private:
  const Model& model_;
  TreePredictor tree_predictor_;
};

template <typename RowReader>
class EnsemblePredictor final : public Predictor<RowReader> {
 public:
  EnsemblePredictor(const Model& model, const CompiledEnsemble& ensemble)
      : model_(model), scorer_(model, ensemble) {}

  Prediction predict(RowReader& row) override { return scorer_.predict(row); }
  uint32_t predict_label(RowReader& row) override {
    return model_.predict_label(predict(row).probabilities);
  }
  double predict_raw(RowReader& row, uint32_t label) override {
    return scorer_.predict_raw(row, label);
  }
  std::optional<NodeIndex> predict_leaf(RowReader& /*row*/) override { return std::nullopt; }

 private:
  const Model& model_;
  EnsembleScorer scorer_;
};

// Chooses the implementation for a model, and owns the read-only data that its predictors share.
// The model must outlive the factory, and the factory must outlive its predictors.
class PredictorFactory {
 public:
  explicit PredictorFactory(const Model& model)
      : model_(model),
        ensemble_(model.is_ensemble() ? std::make_unique<const CompiledEnsemble>(model) : nullptr) {
  }

  template <typename RowReader>
  std::unique_ptr<Predictor<RowReader>> make_predictor() const {
    if (ensemble_) return std::make_unique<EnsemblePredictor<RowReader>>(model_, *ensemble_);
    return std::make_unique<SingleTreePredictor<RowReader>>(model_);
  }

  // Returns the size in bytes of the shared data.
  size_t get_memory_size() const { return ensemble_ ? ensemble_->get_memory_size() : 0; }
  // Returns the bytes that each predictor may allocate, apart from its buffers for one row.
  size_t estimate_predictor_memory_size() const {
    return ensemble_ ? 0 : TreePredictor::estimate_memory_size(model_.trees[0]);
  }

 private:
  const Model& model_;
  std::unique_ptr<const CompiledEnsemble> ensemble_;
};

}  // namespace dtree
