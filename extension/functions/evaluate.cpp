// Implements the aggregates evaluate and threshold_curve.
#include "binding/call_site.h"
#include "metrics/evaluation.h"
#include "pg/aggregate_state.h"
#include "pg/result_set.h"

namespace dtree::pg {
namespace {

struct EvaluateAggState : Evaluation {
  void add_row(FunctionCallInfo fcinfo, ScoringCallSite& call_site) {
    BoundModel* bound_model = call_site.bind_arguments(fcinfo);
    if (bound_model == nullptr) return skip_row();
    const Model& model = bound_model->model;
    if (bound_model->loaded_model->digest != current_model_digest) set_model(model);
    current_model_digest = bound_model->loaded_model->digest;

    const size_t target_index = call_site.bind_target();
    const FeatureValue actual = bound_model->row(target_index);
    if (actual.is_missing) return skip_row();
    const Prediction prediction = bound_model->predict();
    if (!model.is_classifier()) {
      check_target(model.target.name, decode_double_key(actual.key));
      return add_regression_row(prediction.value, decode_double_key(actual.key));
    }
    // A label that the model was not trained on has no index, so its text comes from the row.
    add_classification_row(prediction.probabilities, model.predict_label(prediction.probabilities),
                           actual.key == FeatureValue::kOtherCategory
                               ? bound_model->row.format_value(target_index).value_or("")
                               : model.labels[static_cast<uint32_t>(actual.key)]);
  }

  // The model argument may differ between rows, as in a join with one model for each group.
  Digest current_model_digest;
};

// Counts (score, outcome) pairs in the encoding that compute_threshold_curve expects.
using ThresholdCurveAggState = ContingencyTable;

// Returns an upper bound on what jsonb_in allocates: copies of the text, and for each member a
// JsonbPair in an array that doubles, its key, its numeric value and their chunk headers.
size_t estimate_jsonb_memory(std::string_view json) {
  constexpr size_t kBytesPerMember = 384;
  return 8 * json.size() + kBytesPerMember * std::ranges::count(json, ':');
}

}  // namespace

DTREE_FUNCTION(evaluate_transfn) {
  auto& state = get_or_create_aggregate_state<EvaluateAggState>(fcinfo);
  state.add_row(fcinfo, get_call_site_state<ScoringCallSite>(fcinfo, fcinfo, 1));
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(evaluate_serialfn) { return serialize_state<EvaluateAggState>(fcinfo); }
DTREE_FUNCTION(evaluate_combinefn) { return combine_states<EvaluateAggState>(fcinfo); }

DTREE_FUNCTION(evaluate_finalfn) {
  const auto* state = find_aggregate_state<EvaluateAggState>(fcinfo);
  return run_final_function([&] {
    const std::string json = state != nullptr ? state->format_json() : Evaluation().format_json();
    const MemoryReservation reservation(estimate_jsonb_memory(json));
    return make_jsonb_datum(json);
  });
}

DTREE_FUNCTION(threshold_curve_transfn) {
  auto& state = get_or_create_aggregate_state<ThresholdCurveAggState>(fcinfo);
  if (!PG_ARGISNULL(1) && !PG_ARGISNULL(2) && !std::isnan(PG_GETARG_FLOAT8(1))) {
    state.add(as_bytes(encode_float_key(PG_GETARG_FLOAT8(1))), PG_GETARG_BOOL(2) ? "+" : "");
  }
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(threshold_curve_serialfn) { return serialize_state<ThresholdCurveAggState>(fcinfo); }
DTREE_FUNCTION(threshold_curve_combinefn) { return combine_states<ThresholdCurveAggState>(fcinfo); }

DTREE_FUNCTION(threshold_curve_finalfn) {
  const auto* state = find_aggregate_state<ThresholdCurveAggState>(fcinfo);
  if (state == nullptr || state->size() == 0) PG_RETURN_NULL();
  return run_final_function([&] {
    ResultArray result(fcinfo);
    compute_threshold_curve(*state, [&](const ThresholdCurvePoint& point) {
      result.add_row(point.threshold, static_cast<int64_t>(point.true_positives),
                     static_cast<int64_t>(point.false_positives),
                     static_cast<int64_t>(point.true_negatives),
                     static_cast<int64_t>(point.false_negatives));
    });
    return result.make_array_datum();
  });
}

}  // namespace dtree::pg
