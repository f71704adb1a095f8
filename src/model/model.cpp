#include "model/model.h"

#include <array>
#include <numeric>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/json.h"

namespace dtree {

std::string_view get_name(Task task) {
  return task == Task::kClassification ? "classification" : "regression";
}

std::string_view get_name(Link link) {
  return std::array{"identity", "logit", "softmax", "log", "log1p"}.at(static_cast<size_t>(link));
}

std::string_view get_name(Criterion criterion) {
  if (criterion == Criterion::kSquaredError) return "squared_error";
  return criterion == Criterion::kGini ? "gini" : "entropy";
}

std::string format_excluded_columns(const std::vector<ExcludedColumn>& excluded_columns) {
  std::vector<std::string> parts;
  parts.reserve(excluded_columns.size());
  for (const ExcludedColumn& entry : excluded_columns) {
    parts.push_back(fmt::format("\"{}\" ({})", entry.column, entry.reason));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

double Model::compute_total_tree_weight() const {
  if (traits().has_score_leaves) return 1;
  double total = 0;
  for (const Tree& tree : trees) total += tree.weight;
  return total;
}

Feature Model::make_target_feature() const {
  Feature feature;
  static_cast<Column&>(feature) = target;
  feature.is_categorical = is_classifier();
  feature.categories = labels;
  if (!is_classifier()) feature.type = ColumnType::kDouble;
  return feature;
}

std::vector<bool> Model::find_used_features() const {
  std::vector<bool> is_used(features.size());
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) is_used[node.feature] = true;
    }
  }
  return is_used;
}

std::vector<double> Model::compute_importances() const {
  std::vector<double> importances(features.size());
  for (const Tree& tree : trees) {
    for (NodeIndex node_index = 0; node_index < tree.nodes.size(); ++node_index) {
      if (tree.nodes[node_index].is_leaf()) continue;
      importances[tree.nodes[node_index].feature] +=
          tree.weight * tree.compute_weighted_gain(node_index);
    }
  }
  const double total = std::accumulate(importances.begin(), importances.end(), 0.0);
  if (total > 0) {
    for (double& importance : importances) importance /= total;
  }
  return importances;
}

const Tree& Model::get_tree(int64_t tree_index) const {
  if (tree_index >= 0 && tree_index < std::ssize(trees)) return trees[tree_index];
  throw Error(ErrorCode::kInvalidArgument, "the model has no tree {}", tree_index)
      .with_hint("Valid tree indices are 0 to {}.", trees.size() - 1);
}

const Tree& Model::get_single_tree(std::string_view function_name) const {
  if (!is_ensemble()) return trees[0];
  throw Error(ErrorCode::kInvalidArgument,
              R"(dtree.{} requires a single tree, but the model's method is "{}")", function_name,
              get_name(method))
      .with_hint("dtree.explain_path and dtree.contributions explain any model.");
}

size_t Model::get_feature_index(std::string_view name) const {
  check_for_interrupts();
  const auto found = std::ranges::find(features, name, &Column::name);
  if (found != features.end()) return found - features.begin();
  const std::vector<std::string> names = get_names(features);
  throw Error(ErrorCode::kUndefinedColumn, "the model has no feature \"{}\"", truncate_text(name))
      .with_detail("Its features are {}.", format_quoted_list(names))
      .with_suggestions(name, names);
}

uint32_t Model::get_label_index(std::string_view label) const {
  if (const auto code = labels.find(label)) return *code;
  throw Error(ErrorCode::kInvalidArgument, "the model has no label \"{}\"", truncate_text(label))
      .with_hint("Its labels are {}.", format_quoted_list(labels.copy_texts()));
}

size_t Model::get_memory_size() const {
  size_t total = sizeof(Model) + labels.get_memory_size() + options.size();
  for (const Feature& feature : features) {
    total += sizeof(Feature) + feature.name.size() + feature.categories.get_memory_size();
  }
  for (const Tree& tree : trees) total += tree.get_memory_size();
  return total;
}

void clear_unused_feature_values(Model& model) {
  const std::vector<bool> is_used = model.find_used_features();
  for (size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i]) continue;
    Feature& feature = model.features[i];
    feature.range.reset();
    feature.categories = {};
    feature.has_infrequent_categories = false;
  }
}

Model apply_decision_threshold(Model model, uint32_t label, double probability) {
  if (model.labels.size() > 2) {
    throw Error(ErrorCode::kInvalidArgument,
                "dtree.with_threshold requires a model with 2 classes, not {}", model.labels.size())
        .with_hint("Compare dtree.predict_proba(model, row, label) with your threshold instead.");
  }
  if (!(probability >= 0 && probability <= 1)) {
    throw Error(ErrorCode::kInvalidArgument, R"(argument "p" must be between 0 and 1, not {})",
                probability)
        .with_hint("Specify a probability, such as 0.3.");
  }
  // A model that was trained on only one class predicts it under any threshold.
  if (model.labels.size() == 1) return model;
  model.decision_threshold = {label, probability};
  // The stored accuracies were measured with the most probable label, so they no longer apply.
  const auto depends_on_threshold = [](Metric metric) {
    return metric == Metric::kAccuracy || metric == Metric::kBalancedAccuracy;
  };
  if (model.cv && depends_on_threshold(model.cv->metric)) model.cv.reset();
  if (!model.oob_metrics.empty()) {
    Json metrics = Json::parse(model.oob_metrics);
    for (const Metric metric : {Metric::kAccuracy, Metric::kBalancedAccuracy})
      metrics.erase(get_name(metric));
    model.oob_metrics = metrics.dump();
  }
  return model;
}

}  // namespace dtree
