// The scoring functions that return one value: predict, predict_value, predict_proba, predict_raw,
// leaf and explain. score_fields computes any of them for a row that the planner has expanded.
#include "functions/predict.h"

#include <algorithm>

#include "binding/call_site.h"
#include "common/error.h"
#include "io/info.h"
#include "pg/result_type.h"

namespace dtree::pg {
namespace {

// Caches results that are slow to build and that many rows share, such as a leaf's explanation.
// Every row looks up its result, so this is a flat hash table that is cleared when full, not an
// LruCache, whose lookups follow pointers and relink a list.
class ResultCache {
 public:
  template <typename BuildResult>
  std::string_view get_or_build(std::span<const uint32_t> key_words, BuildResult build_result) {
    const std::string_view key(reinterpret_cast<const char*>(key_words.data()),
                               key_words.size_bytes());
    if (const auto code = keys_.find(key)) return results_[*code];
    if (total_bytes_ > kCapacityBytes) *this = {};
    std::string result(build_result());
    total_bytes_ += result.size() + key.size() + kEntryOverheadBytes;
    results_.resize(keys_.add(key) + 1);
    return results_.back() = std::move(result);
  }

 private:
  static constexpr size_t kCapacityBytes = size_t{32} << 20;
  static constexpr size_t kEntryOverheadBytes = 64;

  Dictionary keys_;
  std::vector<std::string> results_;
  size_t total_bytes_ = 0;
};

// Returns the prediction type of the function that a call of score_fields replaces. Any role can
// call score_fields directly, so this checks the result type and the privilege on that function.
PredictionType check_score_fields_call(FunctionCallInfo fcinfo) {
  const Oid function = PG_GETARG_OID(kFunctionArgument);
  const PredictionSpec* spec =
      is_constant_argument(fcinfo, kFunctionArgument) && !PG_ARGISNULL(kFunctionArgument)
          ? call_postgres([&] { return find_prediction_spec(function); })
          : nullptr;
  const Oid result_type = get_fn_expr_argtype(fcinfo->flinfo, kResultTypeArgument);
  if (spec == nullptr || (spec->result_type != InvalidOid && spec->result_type != result_type)) {
    throw Error(ErrorCode::kInvalidArgument,
                "argument \"function\" of dtree.score_fields must be a constant scoring function "
                "that returns the type of argument \"result\"")
        .with_hint("dtree.score_fields is internal. Use dtree.predict.");
  }
  call_postgres([&] {
    if (!has_execute_privilege(function))
      aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(function));
  });
  return spec->prediction_type;
}

// The state of one call site of a function in kPredictionSpecs, or of score_fields.
class PredictionCallSite {
 public:
  // The SQL arguments are the model, the row and, depending on `type`, a label or a result type.
  PredictionCallSite(FunctionCallInfo fcinfo, PredictionType type)
      : PredictionCallSite(fcinfo, type, RowArgument::from_single_argument(fcinfo, 1), 2, 2) {}

  // The SQL arguments are those of score_fields.
  explicit PredictionCallSite(FunctionCallInfo fcinfo)
      : PredictionCallSite(fcinfo, check_score_fields_call(fcinfo),
                           RowArgument::from_expanded_fields(fcinfo, kFirstFieldArgument,
                                                             fcinfo->args[kNamesArgument]),
                           kResultTypeArgument, kLabelArgument) {}

  Datum compute_result(FunctionCallInfo fcinfo) {
    BoundModel* bound_model = scoring_call_site_.bind_arguments(fcinfo);
    if (bound_model == nullptr) PG_RETURN_NULL();
    const Model& model = bound_model->model;
    switch (prediction_type_) {
      case PredictionType::kLabel:
        require_classifier(model, "predict");
        return predict_label_text(fcinfo, *bound_model);
      case PredictionType::kTyped: return predict_as_result_type(*bound_model);
      case PredictionType::kValue:
        require_regressor(model, "predict_value");
        return Float8GetDatum(bound_model->predict().value);
      case PredictionType::kAllProbabilities:
        require_classifier(model, "predict_proba");
        return predict_probabilities_json(*bound_model);
      case PredictionType::kLabelProbability: {
        require_classifier(model, "predict_proba");
        const std::optional<uint32_t> label = bound_model->resolve_label(fcinfo, label_argument_);
        if (!label) PG_RETURN_NULL();
        if (*label == kAbsentLabel) return Float8GetDatum(0);
        return Float8GetDatum(find_probability(bound_model->predict().probabilities, *label));
      }
      case PredictionType::kRawScore:
      case PredictionType::kLabelRawScore: {
        const std::optional<uint32_t> label = bound_model->resolve_label(fcinfo, label_argument_);
        if (!label) PG_RETURN_NULL();
        if (*label == kAbsentLabel) return Float8GetDatum(get_absent_label_score(model));
        return Float8GetDatum(bound_model->predict_raw(*label));
      }
      case PredictionType::kLeaf:
        model.get_single_tree("leaf");  // This throws for an ensemble.
        return Int32GetDatum(bound_model->predict_leaf().value_or(0));
      case PredictionType::kExplanation:
        return model.is_ensemble() ? explain_by_contributions(*bound_model)
                                   : explain_by_path(*bound_model);
    }
    pg_unreachable();
  }

 private:
  PredictionCallSite(FunctionCallInfo fcinfo, PredictionType type, RowArgument row,
                     int result_type_argument_index, int label_argument_index)
      : prediction_type_(type), scoring_call_site_(fcinfo, std::move(row), kModelArgument) {
    if (type == PredictionType::kTyped) result_type_.emplace(fcinfo, result_type_argument_index);
    if (takes_label(type)) label_argument_.emplace(fcinfo, label_argument_index);
  }

  // Most call sites see only one model, so the first model's label datums are built once, in the
  // function's memory context, and are returned without a copy.
  Datum predict_label_text(FunctionCallInfo fcinfo, BoundModel& bound_model) {
    const uint32_t label = bound_model.predict_label();
    if (bound_model.binding_id != 0) return make_text_datum(bound_model.model.labels[label]);
    if (label >= label_datums_.size()) label_datums_.resize(label + 1);
    if (label_datums_[label] == 0) {
      const ScopedAssignment function_context(CurrentMemoryContext, fcinfo->flinfo->fn_mcxt);
      label_datums_[label] = make_text_datum(bound_model.model.labels[label]);
    }
    return label_datums_[label];
  }

  Datum predict_as_result_type(BoundModel& bound_model) {
    const Model& model = bound_model.model;
    if (!model.is_classifier()) return result_type_->convert_value(bound_model.predict().value);
    const uint32_t label = bound_model.predict_label();
    return result_type_->deserialize_label(result_cache_.get_or_build(
        std::array{bound_model.binding_id, label},
        [&] { return result_type_->serialize_label(model.target, model.labels[label]); }));
  }

  Datum predict_probabilities_json(BoundModel& bound_model) {
    const auto build_jsonb = [&] {
      return make_jsonb_datum(
          format_probabilities_json(bound_model.model, bound_model.predict().probabilities));
    };
    const std::optional<NodeIndex> leaf = bound_model.predict_leaf();
    if (!leaf) return build_jsonb();
    return make_bytea_datum(result_cache_.get_or_build(std::array{bound_model.binding_id, *leaf},
                                                       [&] { return get_bytes(build_jsonb()); }));
  }

  // Describes the prediction by its largest SHAP values.
  static Datum explain_by_contributions(BoundModel& bound_model) {
    constexpr size_t kMaxReasonCount = 3;
    const Prediction prediction = bound_model.predict();
    std::vector<double> contributions;
    bound_model.compute_contributions(
        bound_model.model.is_classifier()
            ? bound_model.model.predict_label(prediction.probabilities)
            : 0,
        contributions);
    std::vector<Reason> reasons;
    for (const size_t feature_index : rank_contributions(contributions)) {
      if (reasons.size() == kMaxReasonCount || contributions[feature_index] == 0) break;
      reasons.push_back({feature_index,
                         std::optional<std::string>(bound_model.row.format_value(feature_index)),
                         contributions[feature_index]});
    }
    return make_text_datum(
        bound_model.loaded_model->formatter.format_explanation(prediction, reasons));
  }

  // Describes the prediction by the conditions on the row's path. The text depends only on the leaf
  // and on the splits where the value was missing or an unlisted category, so those form the key.
  Datum explain_by_path(BoundModel& bound_model) {
    const Tree& tree = bound_model.model.trees[0];
    trace_path(tree, bound_model.row, path_);
    path_key_.assign({bound_model.binding_id, path_.leaf});
    for (const PathStep& step : path_.steps) {
      if (step.route == Route::kValue) continue;
      path_key_.insert(path_key_.end(), {step.node, static_cast<uint32_t>(step.route)});
    }
    return make_bytea_datum(result_cache_.get_or_build(path_key_, [&] {
      return std::string(
          from_utf8(bound_model.loaded_model->formatter.format_explanation(tree, path_)));
    }));
  }

  const PredictionType prediction_type_;
  ScoringCallSite scoring_call_site_;
  std::optional<ResultType> result_type_;
  std::optional<LabelArgument> label_argument_;
  DecisionPath path_;
  std::vector<uint32_t> path_key_;
  ResultCache result_cache_;
  std::vector<Datum> label_datums_;
};

Datum run_prediction(FunctionCallInfo fcinfo, PredictionType type) {
  return get_call_site_state<PredictionCallSite>(fcinfo, fcinfo, type).compute_result(fcinfo);
}

}  // namespace

const PredictionSpec* find_prediction_spec(Oid function) {
  if (!SearchSysCacheExists1(PROCOID, ObjectIdGetDatum(function))) return nullptr;
  constexpr std::string_view kPrefix = "dtree_";
  char* library = nullptr;
  char* symbol = nullptr;
  fmgr_symbol(function, &library, &symbol);
  if (library == nullptr || !std::string_view(symbol).starts_with(kPrefix)) return nullptr;
  const auto* spec =
      std::ranges::find(kPredictionSpecs, symbol + kPrefix.size(), &PredictionSpec::symbol);
  return spec == kPredictionSpecs.end() ? nullptr : spec;
}

DTREE_FUNCTION(predict) { return run_prediction(fcinfo, PredictionType::kLabel); }
DTREE_FUNCTION(predict_as) { return run_prediction(fcinfo, PredictionType::kTyped); }
DTREE_FUNCTION(predict_value) { return run_prediction(fcinfo, PredictionType::kValue); }
DTREE_FUNCTION(predict_proba) { return run_prediction(fcinfo, PredictionType::kAllProbabilities); }
DTREE_FUNCTION(predict_proba_of) {
  return run_prediction(fcinfo, PredictionType::kLabelProbability);
}
DTREE_FUNCTION(predict_raw) { return run_prediction(fcinfo, PredictionType::kRawScore); }
DTREE_FUNCTION(predict_raw_of) { return run_prediction(fcinfo, PredictionType::kLabelRawScore); }
DTREE_FUNCTION(leaf) { return run_prediction(fcinfo, PredictionType::kLeaf); }
DTREE_FUNCTION(explain) { return run_prediction(fcinfo, PredictionType::kExplanation); }
DTREE_FUNCTION(score_fields) {
  return get_call_site_state<PredictionCallSite>(fcinfo, fcinfo).compute_result(fcinfo);
}

}  // namespace dtree::pg
