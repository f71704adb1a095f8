// The set-returning functions that explain one row's prediction: explain_path, contributions and
// counterfactual. dtree.explain returns a single value, and is in predict.cpp.
#include "binding/call_site.h"
#include "explain/counterfactual.h"
#include "io/sql_condition.h"
#include "pg/result_set.h"

namespace dtree::pg {
namespace {

// The call site of a function with the arguments (model, row) or (model, row, label, ...).
struct LabeledCallSite {
  explicit LabeledCallSite(FunctionCallInfo fcinfo) : scoring(fcinfo) {
    if (PG_NARGS() > 2) label_argument.emplace(fcinfo, 2);
  }

  ScoringCallSite scoring;
  std::optional<LabelArgument> label_argument;
};

// Adds a result row for each split on the input row's path through one tree, and one for the leaf.
void add_path_rows(BoundModel& bound_model, int32_t tree_index, ResultSet& result) {
  const Model& model = bound_model.model;
  const Tree& tree = model.get_tree(tree_index);
  const bool has_probabilities = model.has_node_probabilities();
  DecisionPath path;
  trace_path(tree, bound_model.row, path);
  for (size_t depth = 0; depth <= path.steps.size(); ++depth) {
    const bool is_split = depth < path.steps.size();
    const PathStep step = is_split ? path.steps[depth] : PathStep{path.leaf, false, Route::kValue};
    const uint16_t feature_index = tree.nodes[step.node].feature;
    const NodeStats& stats = tree.stats[step.node];
    const auto format_condition = [&] {
      return bound_model.loaded_model->formatter.format_traversed_condition(
          make_branch_condition(tree, step.node, step.goes_left), step.route, ListLength::kFull);
    };
    const auto get_predicted_label_probability = [&] {
      return tree.get_probability(step.node, model.get_node_label(tree, path.leaf));
    };
    result.add_row(tree_index, static_cast<int32_t>(depth + 1), static_cast<int32_t>(step.node),
                   make_optional_if(is_split, [&] { return model.features[feature_index].name; }),
                   is_split ? bound_model.row.format_value(feature_index) : std::nullopt,
                   make_optional_if(is_split, format_condition),
                   make_optional_if(is_split, [&] { return get_name(step.route); }),
                   get_known_row_count(stats.sample_count), stats.impurity,
                   model.get_displayed_label(tree, step.node),
                   make_optional_if(has_probabilities, get_predicted_label_probability),
                   make_optional_if(!has_probabilities, [&] { return stats.value; }));
  }
}

// Returns, for each feature, whether the text array `names` lists it. A name may also be a column
// of the row that is not a feature, because a counterfactual never changes those.
std::vector<bool> parse_fixed_features(const BoundModel& bound_model, const RowShape& shape,
                                       NullableDatum names) {
  const Model& model = bound_model.model;
  std::vector<bool> is_fixed(model.features.size());
  if (names.isnull) return is_fixed;
  for (const std::string& name : get_text_array(names.value)) {
    process_pending_interrupts();
    const bool is_feature = std::ranges::count(model.features, name, &Column::name) > 0;
    if (!is_feature && bound_model.row.has_column({name, {}, {}}, shape)) continue;
    is_fixed[model.get_feature_index(name)] = true;
  }
  return is_fixed;
}

}  // namespace

DTREE_FUNCTION(explain_path) {
  constexpr int kTreeArgument = 2;
  ResultSet result(fcinfo);
  BoundModel* bound_model =
      get_call_site_state<ScoringCallSite>(fcinfo, fcinfo).bind_arguments(fcinfo);
  if (bound_model == nullptr) return 0;
  if (!PG_ARGISNULL(kTreeArgument)) {
    add_path_rows(*bound_model, PG_GETARG_INT32(kTreeArgument), result);
    return 0;
  }
  for (int32_t tree_index = 0; tree_index < std::ssize(bound_model->model.trees); ++tree_index)
    add_path_rows(*bound_model, tree_index, result);
  return 0;
}

DTREE_FUNCTION(contributions) {
  ResultSet result(fcinfo);
  auto& call_site = get_call_site_state<LabeledCallSite>(fcinfo, fcinfo);
  BoundModel* bound_model = call_site.scoring.bind_arguments(fcinfo);
  if (bound_model == nullptr) return 0;
  const Model& model = bound_model->model;
  const std::optional<uint32_t> label =
      bound_model->resolve_label(fcinfo, call_site.label_argument);
  if (!label) return 0;

  std::vector<double> contributions;
  const double baseline = bound_model->compute_contributions(*label, contributions);
  const auto label_text = make_optional_if(model.is_classifier(), [&] {
    return *label == kAbsentLabel ? call_site.label_argument->get_absent_label()
                                  : model.labels[*label];
  });
  for (int32_t rank = 0; const size_t feature_index : rank_contributions(contributions)) {
    const Feature& feature = model.features[feature_index];
    bound_model->row.bind_optional(feature_index, feature, call_site.scoring.shape());
    result.add_row(feature.name, bound_model->row.format_value(feature_index),
                   contributions[feature_index], ++rank, label_text, get_contribution_unit(model));
  }
  const std::optional<int32_t> null_value;
  result.add_row(null_value, null_value, baseline, null_value, label_text,
                 get_contribution_unit(model));
  return 0;
}

DTREE_FUNCTION(counterfactual) {
  constexpr int kFixedArgument = 3;
  ResultSet result(fcinfo);
  auto& call_site = get_call_site_state<LabeledCallSite>(fcinfo, fcinfo);
  BoundModel* bound_model = call_site.scoring.bind_arguments(fcinfo);
  if (bound_model == nullptr) return 0;
  const Model& model = bound_model->model;
  require_classifier(model, "counterfactual");
  model.get_single_tree("counterfactual");  // This throws for an ensemble.
  const std::optional<uint32_t> label =
      bound_model->resolve_label(fcinfo, call_site.label_argument);
  if (!label) return 0;

  FeatureBinding& row = bound_model->row;
  const std::vector<bool> is_fixed =
      parse_fixed_features(*bound_model, call_site.scoring.shape(), fcinfo->args[kFixedArgument]);
  const auto conditions = *label == kAbsentLabel
                              ? std::nullopt
                              : find_counterfactual(model, std::ref(row), *label, is_fixed);
  if (!conditions) {
    // If no change can make the tree predict the label, the result is the condition `false`.
    const std::optional<std::string_view> null_value;
    result.add_row(null_value, null_value, std::string_view("false"));
    return 0;
  }
  for (const Condition& condition : *conditions) {
    const size_t feature_index = condition.feature_index;
    // The SQL condition needs to exclude NaN only if the row currently holds NaN.
    const bool is_nan = row(feature_index).is_missing && row.get_datum(feature_index);
    result.add_row(model.features[feature_index].name, row.format_value(feature_index),
                   format_sql_condition(bound_model->loaded_model->formatter, condition, is_nan));
  }
  return 0;
}

}  // namespace dtree::pg
