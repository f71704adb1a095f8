// Writes the output of to_json. The metadata is small, and is built as a Json value. The trees can
// have millions of nodes and contain no text that needs escaping, so they are streamed to the
// TextWriter, which limits the output's size and checks for interrupts.
#include <cmath>
#include <map>

#include "common/json.h"
#include "data/value_format.h"
#include "io/binary_codec.h"
#include "io/model_json.h"

namespace dtree {
namespace {

// A jsonb number cannot be NaN, infinite or negative zero, so those are written as strings.
bool is_jsonb_number(double value) {
  return std::isfinite(value) && !(value == 0 && std::signbit(value));
}

Json make_double_json(double value) {
  return is_jsonb_number(value) ? Json(value) : Json(fmt::to_string(value));
}

Json make_column_json(const Column& column) {
  return {{"name", column.name}, {"type", get_name(column.type)}, {"type_name", column.type_name}};
}

Json make_range_json(ColumnType type, KeyRange range) {
  return Json::Array{format_value(type, range.min), format_value(type, range.max)};
}

Json make_feature_json(const Feature& feature) {
  Json json = make_column_json(feature);
  json["missing"] = feature.missing_count;
  if (feature.range) json["range"] = make_range_json(feature.type, *feature.range);
  if (feature.missing_value_range)
    json["missing_values"] = make_range_json(feature.type, *feature.missing_value_range);
  if (feature.is_categorical) {
    json["categories"] = feature.categories.copy_texts();
    json["pools_rare"] = feature.has_infrequent_categories;
  }
  return json;
}

Json make_cv_score_json(CvScore score) {
  return {{"mean", make_double_json(score.mean)},
          {"deviation", make_double_json(score.standard_deviation)}};
}

Json make_cv_record_json(const CvRecord& record) {
  Json::Array candidates;
  for (const auto& [options, score] : record.candidates)
    candidates.emplace_back(make_cv_score_json(score))["options"] = options;
  Json::Array alpha_scores;
  for (const auto& [alpha, score] : record.alpha_scores)
    alpha_scores.emplace_back(make_cv_score_json(score))["alpha"] = make_double_json(alpha);
  return {{"metric", get_name(record.metric)},
          {"scheme", get_name(record.scheme)},
          {"folds", record.fold_count},
          {"trials", std::move(candidates)},
          {"by_alpha", std::move(alpha_scores)}};
}

// Returns every member of the model's object except "trees" and "category_sets".
Json make_metadata_json(const Model& model) {
  Json json = {{"format_version", get_format_version(model)},
               {"task", get_name(model.task)},
               {"method", get_name(model.method)},
               {"criterion", get_name(model.criterion)},
               {"link", get_name(model.link)},
               {"target", make_column_json(model.target)},
               {"labels", model.labels.copy_texts()},
               {"rows", model.row_count},
               {"rows_skipped", model.skipped_row_count},
               {"weighted", model.is_weighted},
               {"smoothed", model.is_smoothed},
               {"imported", model.is_imported},
               {"options", model.options},
               {"features", Json::Array()},
               {"left_out", Json::Array()},
               {"base_scores", Json::Array()}};
  for (const Feature& feature : model.features)
    json["features"].items().push_back(make_feature_json(feature));
  for (const auto& [column, reason] : model.excluded_columns)
    json["left_out"].items().push_back({{"column", column}, {"reason", reason}});
  for (const double score : model.base_scores)
    json["base_scores"].items().push_back(make_double_json(score));
  if (model.decision_threshold) {
    json["threshold"] = {{"label", model.decision_threshold->label},
                         {"p", make_double_json(model.decision_threshold->probability)}};
  }
  if (model.cv) json["cv"] = make_cv_record_json(*model.cv);
  if (!model.oob_metrics.empty()) json["oob"] = model.oob_metrics;
  return json;
}

class JsonTreeWriter {
 public:
  JsonTreeWriter(const Model& model, TextWriter& output) : model_(model), output_(output) {}

  // Writes the members "trees" and "category_sets", without the enclosing braces.
  void write_members() {
    output_.write("\"trees\":[");
    for (size_t i = 0; i < model_.trees.size(); ++i) {
      const Tree& tree = model_.trees[i];
      output_.write(R"({}{{"output":{},"vote":{},"nodes":[)", get_separator(i), tree.output_index,
                    tree.weight);
      for (NodeIndex node = 0; node < tree.nodes.size(); ++node) write_node(tree, node);
      output_.write("]}}");
    }
    output_.write("],\"category_sets\":[");
    for (size_t i = 0; i < category_sets_.size(); ++i)
      output_.write("{}[{}]", get_separator(i), fmt::join(category_sets_[i], ","));
    output_.write("]");
  }

 private:
  static const char* get_separator(size_t item_index) { return item_index > 0 ? "," : ""; }

  static std::string format_double(double value) {
    return is_jsonb_number(value) ? fmt::to_string(value) : fmt::format("\"{}\"", value);
  }

  void write_node(const Tree& tree, NodeIndex node) {
    const bool is_split = !tree.nodes[node].is_leaf();
    const bool has_stats = !is_split || !model_.is_ensemble();
    output_.write("{}{{", get_separator(node));
    if (is_split) write_split(tree, tree.nodes[node]);
    if (is_split && has_stats) output_.write(",");
    if (has_stats) write_node_stats(tree, node);
    output_.write("}}");
  }

  void write_split(const Tree& tree, const Node& node) {
    output_.write(R"("feature":{},"missing_left":{},)", node.feature, bool{node.missing_left});
    if (node.is_categorical) {
      const auto [entry, is_new] = category_set_indices_.try_emplace(
          tree.category_sets.get_shared(node.operand).get(), category_sets_.size());
      if (is_new) category_sets_.push_back(tree.category_sets[node.operand]);
      output_.write(R"("category_set":{})", entry->second);
    } else if (node.threshold() == kInfiniteThreshold) {
      output_.write(R"("threshold":null)");
    } else {
      output_.write(R"("threshold":"{}")",
                    format_threshold(model_.features[node.feature].type, node.threshold()));
    }
  }

  // Omits the impurity if the binary format does not store it.
  void write_node_stats(const Tree& tree, NodeIndex node) {
    const NodeStats& stats = tree.stats[node];
    output_.write(R"("samples":{},"weight":{})", stats.sample_count, stats.weight);
    if (!model_.is_ensemble() ||
        (model_.traits().averages_trees && !model_.has_node_probabilities())) {
      output_.write(R"(,"impurity":{})", format_double(stats.impurity));
    }
    if (!model_.has_node_probabilities())
      return output_.write(R"(,"value":{})", format_double(stats.value));
    const char* prefix = ",\"shares\":[";
    for (const auto [label, probability] : tree.probabilities[node])
      output_.write("{}[{},{}]", std::exchange(prefix, ","), label, format_double(probability));
    output_.write("]");
  }

  const Model& model_;
  TextWriter& output_;
  // A set that several splits share is written once, and identified by its address.
  std::map<const std::vector<uint32_t>*, size_t> category_set_indices_;
  std::vector<std::span<const uint32_t>> category_sets_;
};

}  // namespace

void write_model_json(const Model& model, TextWriter& output) {
  output.write("{{");
  JsonTreeWriter(model, output).write_members();
  // The metadata continues the same object, so its opening brace is dropped.
  output.write(",{}", std::string_view(make_metadata_json(model).dump()).substr(1));
}

}  // namespace dtree
