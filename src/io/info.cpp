#include "io/info.h"

#include "common/json.h"
#include "io/binary_codec.h"

namespace dtree {

std::string format_info_json(const Model& model) {
  size_t leaf_count = 0;
  int max_depth = 0;
  for (const Tree& tree : model.trees) {
    leaf_count += tree.leaf_count();
    max_depth = std::max(max_depth, std::ranges::max(tree.compute_depths()));
  }
  Json exclusion_reasons = Json::Object();
  for (const auto& [column, reason] : model.excluded_columns) exclusion_reasons[column] = reason;
  Json info = {{"task", get_name(model.task)},
               {"method", get_name(model.method)},
               {"target", model.target.name},
               {"labels", model.is_classifier() ? Json(model.labels.copy_texts()) : Json()},
               {"rows", model.row_count},
               {"rows_skipped", model.skipped_row_count},
               {"left_out", exclusion_reasons},
               {"trees", model.trees.size()},
               {"leaves", leaf_count},
               {"depth", max_depth},
               {"options", Json::parse(model.options)},
               {"format_version", get_format_version(model)}};
  if (!model.oob_metrics.empty()) info["oob"] = Json::parse(model.oob_metrics);
  if (model.traits().has_score_leaves) {
    info["link"] = get_name(model.link);
    info["base_scores"] = model.base_scores;
  }
  if (model.decision_threshold) {
    info["threshold"] = {{"label", model.labels[model.decision_threshold->label]},
                         {"p", model.decision_threshold->probability}};
  }
  if (model.cv && !model.cv->candidates.empty()) {
    const CvCandidate& best_candidate = model.cv->candidates[0];
    info["cv"] = {{"metric", get_name(model.cv->metric)},
                  {"scheme", get_name(model.cv->scheme)},
                  {"folds", model.cv->fold_count},
                  {"score", best_candidate.score.mean},
                  {"score_std", best_candidate.score.standard_deviation},
                  {"chosen", Json::parse(best_candidate.options)}};
  }
  return info.dump();
}

std::string format_probabilities_json(const Model& model,
                                      std::span<const ClassProbability> probabilities) {
  Json result = Json::Object();
  for (uint32_t label = 0; label < model.labels.size(); ++label) {
    result[model.labels[label]] = find_probability(probabilities, label);
  }
  return result.dump();
}

}  // namespace dtree
