// The state of one call site of a scoring function. A scoring function takes a model and a row, and
// a call site is one occurrence of it in a query. The state persists from row to row, so the model
// is decoded and bound (its features are matched to the row's fields) only when the model or the
// row type changes.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "binding/feature_binding.h"
#include "binding/label_argument.h"
#include "binding/model_cache.h"
#include "binding/row_argument.h"
#include "common/lru_cache.h"
#include "predict/predictor.h"

namespace dtree::pg {

// A model whose features are matched to one RowShape. Its member functions score the row that was
// last passed to `row.load_row`.
struct BoundModel {
  BoundModel(std::shared_ptr<const LoadedModel> shared_model, const RowShape& shape, uint32_t id)
      : loaded_model(std::move(shared_model)),
        model(loaded_model->model),
        predictor(loaded_model->predictor_factory.make_predictor<FeatureBinding>()),
        row(model, loaded_model->used_feature_indices, shape),
        binding_id(id) {}

  Prediction predict() { return predictor->predict(row); }
  uint32_t predict_label() { return predictor->predict_label(row); }
  double predict_raw(uint32_t label) { return predictor->predict_raw(row, label); }
  std::optional<NodeIndex> predict_leaf() { return predictor->predict_leaf(row); }

  // Returns the index of the label in `argument`, kAbsentLabel, or nullopt for NULL. Without
  // `argument`, returns 1 for two classes, the predicted label's index for more, and 0 for one
  // class or a regressor.
  std::optional<uint32_t> resolve_label(FunctionCallInfo fcinfo,
                                        std::optional<LabelArgument>& argument) {
    if (argument) return argument->read_cached_label_index(fcinfo, model, binding_id);
    return model.labels.size() > 2 ? predict_label() : model.labels.size() / 2;
  }

  // Fills `contributions` with each feature's SHAP value for `label`, and returns the baseline.
  double compute_contributions(uint32_t label, std::vector<double>& contributions);

  const std::shared_ptr<const LoadedModel> loaded_model;
  const Model& model;
  const std::unique_ptr<Predictor<FeatureBinding>> predictor;
  FeatureBinding row;
  const uint32_t binding_id;  // A call site numbers its bindings from 0, and never reuses an id.
};

class ScoringCallSite {
 public:
  ScoringCallSite(FunctionCallInfo fcinfo, RowArgument row, int model_argument_index);
  // With this constructor, the row is the argument after the model.
  explicit ScoringCallSite(FunctionCallInfo fcinfo, int model_argument_index = 0)
      : ScoringCallSite(fcinfo, RowArgument::from_single_argument(fcinfo, model_argument_index + 1),
                        model_argument_index) {}

  // Returns the call's model with the call's row loaded, or null if either argument is NULL.
  BoundModel* bind_arguments(FunctionCallInfo fcinfo) {
    if (PG_ARGISNULL(model_argument_index_)) return nullptr;
    const NullableDatum* fields = row_argument_.read_fields(fcinfo);
    if (fields == nullptr) return nullptr;
    const Datum model_datum = PG_GETARG_DATUM(model_argument_index_);
    if (!model_argument_.is_unchanged(model_datum) ||
        shape_version_ != row_argument_.shape_version()) [[unlikely]] {
      switch_model(fcinfo);
    }
    current_model_->row.load_row(fields);
    return current_model_;
  }

  const RowShape& shape() const { return row_argument_.shape(); }

  // These bind a column even if no split uses it, and return its index in BoundModel::row. They
  // must follow a call of bind_arguments that did not return null.
  size_t bind_extra_feature(size_t feature_index) {
    current_model_->row.bind_required(feature_index, current_model_->model.features[feature_index],
                                      shape());
    return feature_index;
  }
  size_t bind_target();

 private:
  void switch_model(FunctionCallInfo fcinfo);

  const int model_argument_index_;
  ModelArgument model_argument_;
  RowArgument row_argument_;
  uint64_t shape_version_ = 0;
  BoundModel* current_model_ = nullptr;
  uint32_t next_binding_id_ = 0;
  // The key is the digest of the model argument before detoasting, which may be a TOAST pointer.
  // That is safe because a call site ends with its transaction, long before the pointer could be
  // reused.
  LruCache<Digest, BoundModel, DigestHash> bound_models_{kModelCacheBytes};
};

// These throw if `model` is a regressor where a classifier is required, or the reverse.
// `function_name` is the caller's SQL name.
[[noreturn]] void throw_task_mismatch(const Model& model, std::string_view function_name);
inline void require_classifier(const Model& model, std::string_view function_name) {
  if (!model.is_classifier()) throw_task_mismatch(model, function_name);
}
inline void require_regressor(const Model& model, std::string_view function_name) {
  if (model.is_classifier()) throw_task_mismatch(model, function_name);
}

}  // namespace dtree::pg
