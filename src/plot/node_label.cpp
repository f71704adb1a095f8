#include "plot/node_label.h"

#include <algorithm>

#include "plot/palette.h"
#include "plot/text_layout.h"

namespace dtree {
namespace {

constexpr double kMaxTextWidth = 220;
constexpr size_t kMaxNamedClasses = 3;

// Pictures show names and categories without SQL quoting.
TextStyle get_picture_style() {
  return {[](std::string_view name) { return std::string(name); }, false, false};
}

}  // namespace

NodeLabeler::NodeLabeler(const Model& model, const Tree& tree)
    : model_(model),
      tree_(tree),
      formatter_(model, get_picture_style()),
      min_value_(std::ranges::min(tree.stats, {}, &NodeStats::value).value),
      max_value_(std::ranges::max(tree.stats, {}, &NodeStats::value).value) {}

NodeLabel NodeLabeler::make_label(const OutlineNode& outline_node) const {
  const NodeStats& stats = tree_.stats[outline_node.node_index];
  const std::string_view impurity_name =
      model_.has_node_probabilities() ? get_name(model_.criterion) : std::string_view("variance");
  NodeLabel node_label{wrap_text(format_heading(outline_node), kMaxTextWidth, 8),
                       {fmt::format("{}, {} {}", format_node_size(stats), impurity_name,
                                    format_rounded(stats.impurity, 3))},
                       {}};
  if (model_.traits().has_score_leaves) node_label.details = {format_node_size(stats)};
  if (model_.has_node_probabilities()) {
    add_class_distribution(outline_node.node_index, node_label.details);
    const uint32_t label = model_.get_node_label(tree_, outline_node.node_index);
    const double uniform_probability = 1.0 / std::max(2U, model_.labels.size());
    const double purity =
        std::max(0.0, tree_.get_probability(outline_node.node_index, label) - uniform_probability) /
        (1 - uniform_probability);
    node_label.fill = get_label_color(label, 0.04 + 0.36 * purity);
  } else {
    if (!tree_.nodes[outline_node.node_index].is_leaf() && outline_node.hidden_leaf_count == 0) {
      node_label.details.push_back(
          "mean " + formatter_.format_regression_value(tree_.stats[outline_node.node_index].value));
    }
    node_label.fill = get_value_color((stats.value - min_value_) / (max_value_ - min_value_), 0.4);
  }
  if (model_.is_smoothed && outline_node.depth > 0) node_label.details.emplace_back("(smoothed)");
  if (outline_node.hidden_leaf_count > 0) {
    node_label.details.push_back(fmt::format("{} leaves hidden", outline_node.hidden_leaf_count));
  }
  return node_label;
}

std::string NodeLabeler::format_heading(const OutlineNode& outline_node) const {
  if (!tree_.nodes[outline_node.node_index].is_leaf() && outline_node.hidden_leaf_count == 0) {
    return formatter_.format_condition(make_branch_condition(tree_, outline_node.node_index, true),
                                       ListLength::kShortened);
  }
  if (model_.traits().has_score_leaves)
    return formatter_.format_score_increment(tree_, outline_node.node_index);
  if (model_.is_classifier()) {
    return fmt::format("{} = {}", model_.target.name,
                       model_.labels[model_.get_node_label(tree_, outline_node.node_index)]);
  }
  return fmt::format(
      "{} = {}", model_.target.name,
      formatter_.format_regression_value(tree_.stats[outline_node.node_index].value));
}

void NodeLabeler::add_class_distribution(NodeIndex node, std::vector<std::string>& lines) const {
  std::vector<ClassProbability> probabilities(tree_.probabilities[node].begin(),
                                              tree_.probabilities[node].end());
  std::ranges::stable_sort(probabilities, std::greater(), &ClassProbability::probability);
  for (size_t i = 0; i < std::min(probabilities.size(), kMaxNamedClasses + 1); ++i) {
    const std::string text =
        i == kMaxNamedClasses ? fmt::format("{} more", probabilities.size() - i)
                              : fmt::format("{} {}", format_percent(probabilities[i].probability),
                                            truncate_to_width(model_.labels[probabilities[i].label],
                                                              kMaxTextWidth - 60));
    if (i > 0 && estimate_text_width(lines.back() + text) < kMaxTextWidth) {
      lines.back() += ", " + text;
    } else {
      lines.push_back(text);
    }
  }
}

}  // namespace dtree
