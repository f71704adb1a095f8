#include "binding/call_site.h"

#include "common/error.h"
#include "pg/scan_projection.h"

namespace dtree::pg {

double BoundModel::compute_contributions(uint32_t label, std::vector<double>& contributions) {
  std::vector<FeatureValue> values(model.features.size());
  for (const size_t i : loaded_model->used_feature_indices) values[i] = row(i);
  if (label == kAbsentLabel) {
    contributions.assign(model.features.size(), 0);
    return get_absent_label_score(model);
  }
  return loaded_model->get_tree_shap().compute_contributions(values, label, contributions);
}

ScoringCallSite::ScoringCallSite(FunctionCallInfo fcinfo, RowArgument row, int model_argument_index)
    : model_argument_index_(model_argument_index),
      model_argument_(fcinfo, model_argument_index),
      row_argument_(std::move(row)) {
  replace_scan_projection(fcinfo);
}

size_t ScoringCallSite::bind_target() {
  const size_t target_index = current_model_->model.features.size();
  try {
    current_model_->row.bind_required(target_index, current_model_->loaded_model->target_feature,
                                      shape());
  } catch (Error& error) {
    if (error.code() != ErrorCode::kUndefinedColumn) throw;
    throw std::move(error).with_hint(
        "This is the model's target column. Pass rows that have the true values under that name.");
  }
  return target_index;
}

void ScoringCallSite::switch_model(FunctionCallInfo fcinfo) {
  const Datum model_datum = PG_GETARG_DATUM(model_argument_index_);
  // If anything below throws, current_model_ may have been evicted. Invalidating the argument makes
  // the next call run switch_model again.
  model_argument_.invalidate();
  if (shape_version_ != row_argument_.shape_version()) {
    bound_models_.clear();
    shape_version_ = row_argument_.shape_version();
  }
  const Digest key = compute_digest(get_raw_bytes(model_datum));
  current_model_ = bound_models_.find(key);
  if (current_model_ == nullptr) {
    std::shared_ptr<const LoadedModel> loaded = load_model(model_datum);
    const size_t size_bytes =
        loaded->memory_size + loaded->predictor_factory.estimate_predictor_memory_size();
    current_model_ =
        &bound_models_.emplace(key, size_bytes, std::move(loaded), shape(), next_binding_id_++);
  }
  model_argument_.record_value(fcinfo, model_argument_index_);
}

void throw_task_mismatch(const Model& model, std::string_view function_name) {
  if (!model.is_classifier()) {
    throw Error(ErrorCode::kInvalidArgument,
                "dtree.{} needs a classifier, but the model is a regressor", function_name)
        .with_hint("Use dtree.predict_value for a regressor.");
  }
  throw Error(ErrorCode::kInvalidArgument,
              "dtree.{} needs a regressor, but the model is a classifier", function_name)
      .with_hint("Use dtree.predict for its label, or dtree.predict_proba for a probability.");
}

}  // namespace dtree::pg
