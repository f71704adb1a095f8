// Implements the functions that describe a model: info, features, nodes and tuning.
#include "binding/model_cache.h"
#include "data/value_format.h"
#include "io/info.h"
#include "pg/result_set.h"

namespace dtree::pg {
namespace {

std::vector<std::string> get_left_categories(const Feature& feature, const Tree& tree,
                                             const dtree::Node& node) {
  std::vector<std::string> category_names;
  for (const uint32_t code : tree.category_sets[node.operand]) {
    category_names.emplace_back(feature.categories[code]);
  }
  return category_names;
}

// Appends one row for each node, with the result columns of dtree.nodes in their declared order.
// Nodes are stored in preorder, so a left child directly follows its parent.
void add_node_rows(const Model& model, int32_t tree_index, ResultSet& result) {
  const Tree& tree = model.trees[tree_index];
  const std::vector<NodeIndex> parents = tree.compute_parents();
  const std::vector<int> depths = tree.compute_depths();
  const bool has_probabilities = model.has_node_probabilities();
  for (NodeIndex node_index = 0; node_index < tree.nodes.size(); ++node_index) {
    const dtree::Node& node = tree.nodes[node_index];
    const NodeStats& stats = tree.stats[node_index];
    const bool is_split = !node.is_leaf();
    const auto get_feature = [&]() -> const Feature& { return model.features[node.feature]; };
    result.add_row(
        tree_index, static_cast<int32_t>(node_index),
        make_optional_if(node_index > 0, [&] { return static_cast<int32_t>(parents[node_index]); }),
        depths[node_index], make_optional_if(is_split, [&] { return get_feature().name; }),
        make_optional_if(is_split && !node.is_categorical,
                         [&] { return format_threshold(get_feature().type, node.threshold()); }),
        make_optional_if(node.is_categorical,
                         [&] { return get_left_categories(get_feature(), tree, node); }),
        make_optional_if(is_split, [&] { return node.missing_left; }),
        // Column other_left is false, because an unlisted category always goes right.
        make_optional_if(node.is_categorical, [] { return false; }),
        make_optional_if(is_split, [&] { return static_cast<int32_t>(node_index + 1); }),
        make_optional_if(is_split, [&] { return static_cast<int32_t>(node.right); }),
        get_known_row_count(stats.sample_count), stats.weight, stats.impurity,
        make_optional_if(is_split, [&] { return tree.compute_gain(node_index); }),
        model.get_displayed_label(tree, node_index),
        make_optional_if(has_probabilities,
                         [&] {
                           return JsonText{
                               format_probabilities_json(model, tree.probabilities[node_index])};
                         }),
        make_optional_if(!has_probabilities, [&] { return stats.value; }));
  }
}

}  // namespace

DTREE_FUNCTION(info) {
  return make_jsonb_datum(format_info_json(load_model(PG_GETARG_DATUM(0))->model));
}

DTREE_FUNCTION(features) {
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  const Model& model = loaded_model->model;
  const std::vector<double> importances = model.compute_importances();
  const std::vector<bool> is_used = model.find_used_features();
  ResultSet result(fcinfo);
  for (size_t i = 0; i < model.features.size(); ++i) {
    const Feature& feature = model.features[i];
    const bool has_range = feature.range.has_value();
    const KeyRange range = feature.range.value_or(KeyRange{});
    result.add_row(
        static_cast<int32_t>(i + 1), feature.name, feature.type_name, importances[i], is_used[i],
        static_cast<int64_t>(feature.missing_count),
        make_optional_if(has_range, [&] { return format_value(feature.type, range.min); }),
        make_optional_if(has_range, [&] { return format_value(feature.type, range.max); }),
        make_optional_if(feature.is_categorical, [&] { return feature.categories.copy_texts(); }));
  }
  return 0;
}

DTREE_FUNCTION(nodes) {
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  ResultSet result(fcinfo);
  for (int32_t tree_index = 0; tree_index < std::ssize(loaded_model->model.trees); ++tree_index) {
    add_node_rows(loaded_model->model, tree_index, result);
  }
  return 0;
}

DTREE_FUNCTION(tuning) {
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  ResultSet result(fcinfo);
  const std::optional<CvRecord>& cv_record = loaded_model->model.cv;
  for (int32_t i = 0; cv_record && i < std::ssize(cv_record->candidates); ++i) {
    const CvCandidate& candidate = cv_record->candidates[i];
    result.add_row(i + 1, JsonText{candidate.options}, get_name(cv_record->metric),
                   make_optional_unless_nan(candidate.score.mean),
                   make_optional_unless_nan(candidate.score.standard_deviation));
  }
  return 0;
}

}  // namespace dtree::pg
