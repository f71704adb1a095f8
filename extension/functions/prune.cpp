// Implements pruning_path, and the functions that return a modified model: prune and
// with_threshold.
#include "model/prune.h"

#include "binding/call_site.h"
#include "io/binary_codec.h"
#include "pg/result_set.h"

namespace dtree::pg {

DTREE_FUNCTION(pruning_path) {
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  const Model& model = loaded_model->model;
  const std::vector<PruningStep> path = compute_pruning_path(model.get_single_tree("pruning_path"));
  const Metric metric = model.cv ? model.cv->metric : Metric::kMse;
  ResultSet result(fcinfo);
  for (size_t i = 0; i < path.size(); ++i) {
    const double next_alpha = i + 1 < path.size() ? path[i + 1].alpha : HUGE_VAL;
    const CvScore score =
        find_alpha_score(model, path[i].alpha, next_alpha).value_or(CvScore{NAN, NAN});
    result.add_row(path[i].alpha, static_cast<int32_t>(path[i].leaf_count), path[i].impurity,
                   make_optional_unless_nan(convert_score_to_error(metric, score.mean)),
                   make_optional_unless_nan(score.standard_deviation));
  }
  return 0;
}

DTREE_FUNCTION(prune) {
  return make_bytea_datum(
      encode_model(prune_model(load_model(PG_GETARG_DATUM(0))->model, PG_GETARG_FLOAT8(1))));
}

DTREE_FUNCTION(with_threshold) {
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  require_classifier(loaded_model->model, "with_threshold");
  LabelArgument label_argument(fcinfo, 1);
  uint32_t label_index = label_argument.read_label_index(fcinfo, loaded_model->model).value_or(0);
  // A model with one class ignores the label. For any other model, looking up an absent label
  // throws the appropriate error.
  if (label_index == kAbsentLabel && loaded_model->model.labels.size() > 1)
    label_index = loaded_model->model.get_label_index(label_argument.get_absent_label());
  return make_bytea_datum(encode_model(
      apply_decision_threshold(loaded_model->model, label_index, PG_GETARG_FLOAT8(2))));
}

}  // namespace dtree::pg
