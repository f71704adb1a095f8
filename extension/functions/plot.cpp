// Implements the aggregate plot, which draws the rows as a scatter plot over the model's
// predictions. It has no combinefn, so it never runs as a partial aggregate.
#include "plot/scatter_plot.h"

#include "binding/call_site.h"
#include "pg/aggregate_state.h"
#include "plot/decision_regions.h"

namespace dtree::pg {
namespace {

// These are the argument indices of plot_transfn, whose first argument is the state.
enum PlotArgument : uint8_t { kPlotModel = 1, kPlotRow, kPlotX, kPlotY };

class PlotAggState {
 public:
  const std::optional<ScatterSample>& scatter() const { return scatter_; }

  void add_row(FunctionCallInfo fcinfo, ScoringCallSite& call_site) {
    BoundModel* bound_model = call_site.bind_arguments(fcinfo);
    if (bound_model == nullptr) return;
    if (PG_ARGISNULL(kPlotX) || PG_ARGISNULL(kPlotY)) {
      throw Error(ErrorCode::kNullValue, R"(argument "{}" must not be NULL)",
                  PG_ARGISNULL(kPlotX) ? "x" : "y")
          .with_hint("Pass a column name in single quotes.");
    }
    const std::string_view x_name = get_utf8_text(PG_GETARG_DATUM(kPlotX));
    const std::string_view y_name = get_utf8_text(PG_GETARG_DATUM(kPlotY));
    if (!scatter_) initialize(*bound_model, x_name, y_name);
    if (bound_model->loaded_model->digest != loaded_model_->digest)
      throw make_inconsistent_argument_error(R"(argument "model")");
    if (x_name != x_name_ || y_name != y_name_)
      throw make_inconsistent_argument_error(x_name != x_name_ ? R"(argument "x")"
                                                               : R"(argument "y")");

    FeatureBinding& row = bound_model->row;
    for (const size_t feature_index : loaded_model_->used_feature_indices)
      feature_values_[feature_index] = row(feature_index);
    // An axis can be a feature that no split uses, which the loop above does not read.
    for (const std::optional<size_t> axis_feature :
         {std::optional(scatter_->x_feature_index()), scatter_->y_feature_index()}) {
      if (!axis_feature) continue;
      FeatureValue& value = feature_values_[*axis_feature];
      value = row(call_site.bind_extra_feature(*axis_feature));
      if (value.is_missing || !scatter_->observes_categories(*axis_feature)) continue;
      if (const auto text = row.format_value(*axis_feature))
        value = scatter_->add_category(*axis_feature, *text);
    }
    scatter_->add(feature_values_, read_target(*bound_model, call_site));
  }

 private:
  void initialize(const BoundModel& bound_model, std::string_view x_name, std::string_view y_name) {
    const Model& model = bound_model.model;
    const size_t x_feature = model.get_feature_index(x_name);
    const auto y_feature =
        y_name == model.target.name ? std::nullopt : std::optional(model.get_feature_index(y_name));
    if (x_name == y_name) {
      throw Error(ErrorCode::kInvalidArgument,
                  R"(arguments "x" and "y" must be different columns, but both are "{}")", x_name)
          .with_hint(R"(Pass another feature, or the target column, as "y".)");
    }
    check_axis_category_count(model.features[x_feature]);
    if (y_feature) check_axis_category_count(model.features[*y_feature]);
    loaded_model_ = bound_model.loaded_model;
    x_name_ = x_name;
    y_name_ = y_name;
    feature_values_.assign(model.features.size(), kMissingValue);
    scatter_.emplace(model, x_feature, y_feature);
  }

  // Returns the target value or its label index, or NaN if it is unknown. If both axes are features
  // and the row has no target column, returns the prediction instead, to color the point.
  double read_target(BoundModel& bound_model, ScoringCallSite& call_site) const {
    const Model& model = bound_model.model;
    if (scatter_->y_feature_index() &&
        !bound_model.row.has_column(model.target, call_site.shape())) {
      const Prediction prediction = bound_model.predict();
      return model.is_classifier() ? model.predict_label(prediction.probabilities)
                                   : prediction.value;
    }
    const FeatureValue target = bound_model.row(call_site.bind_target());
    if (target.is_missing) return NAN;
    if (!model.is_classifier()) return decode_double_key(target.key);
    return target.key == FeatureValue::kOtherCategory ? NAN : static_cast<double>(target.key);
  }

  std::shared_ptr<const LoadedModel> loaded_model_;
  std::string x_name_;
  std::string y_name_;

  // This buffer holds the current row, indexed by feature.
  std::vector<FeatureValue> feature_values_;
  std::optional<ScatterSample> scatter_;
};

}  // namespace

DTREE_FUNCTION(plot_transfn) {
  auto& state = get_or_create_aggregate_state<PlotAggState>(fcinfo);
  state.add_row(fcinfo, get_call_site_state<ScoringCallSite>(fcinfo, fcinfo, kPlotModel));
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(plot_finalfn) {
  const auto* state = find_aggregate_state<PlotAggState>(fcinfo);
  if (state == nullptr || !state->scatter() || state->scatter()->row_count() == 0) PG_RETURN_NULL();
  return run_final_function([&] {
    TextWriter writer;
    write_plot(*state->scatter(), writer);
    return make_text_datum(writer.text());
  });
}

}  // namespace dtree::pg
