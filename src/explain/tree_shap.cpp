#include "explain/tree_shap.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "common/interrupt.h"

namespace dtree {
namespace {

// Returns a rule that is exact for polynomials of degree below 2 * point_count. Newton's method
// finds each root of the Legendre polynomial.
TreeShap::QuadratureRule make_gauss_legendre_rule(size_t point_count) {
  TreeShap::QuadratureRule rule{std::vector<PointVector>(point_count / kPointsPerVector),
                                std::vector<PointVector>(point_count / kPointsPerVector)};
  const auto n = static_cast<double>(point_count);
  for (size_t root = 0; root < point_count; ++root) {
    const double angle = M_PI * (static_cast<double>(root) + 0.75) / (n + 0.5);
    double x = 1;
    // A Taylor series gives the initial guess cos(angle), because the result of std::cos varies
    // between processors.
    for (int k = 30; k > 0; k -= 2) x = 1 - x * angle * angle / (k * (k - 1));
    double derivative = 0;
    for (int iteration = 0; iteration < 8; ++iteration) {
      double value = 1;
      double previous_value = 0;
      for (double k = 1; k <= n; ++k) {
        previous_value =
            std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * previous_value) / k);
      }
      derivative = n * (x * value - previous_value) / (x * x - 1);
      x -= value / derivative;
    }
    rule.points[root / kPointsPerVector][root % kPointsPerVector] = (1 - x) / 2;
    rule.weights[root / kPointsPerVector][root % kPointsPerVector] =
        1 / ((1 - x * x) * derivative * derivative);
  }
  return rule;
}

// Renumbers the nodes in breadth-first order, so that consecutive nodes rarely depend on each other
// and the processor can overlap them.
std::vector<ShapNode> reorder_breadth_first(const std::vector<ShapNode>& preorder_nodes) {
  std::vector<ShapNode> shap_nodes;
  shap_nodes.reserve(preorder_nodes.size());
  if (!preorder_nodes.empty()) shap_nodes.push_back(preorder_nodes[0]);
  std::vector<uint32_t> new_indices(preorder_nodes.size() + 2);
  new_indices[1] = 1;
  for (size_t i = 0; i < shap_nodes.size(); ++i) {
    poll_interrupts(i);
    ShapNode& shap_node = shap_nodes[i];
    shap_node.same_feature_branch =
        2 * new_indices[shap_node.same_feature_branch / 2] + shap_node.same_feature_branch % 2;
    for (uint32_t& child : shap_node.children) {
      if (child == 0) continue;
      shap_nodes.push_back(preorder_nodes[child - 1]);
      child = new_indices[child] = static_cast<uint32_t>(shap_nodes.size());
    }
  }
  return shap_nodes;
}

}  // namespace

TreeShap::TreeShap(const Model& model) : model_(model) {
  size_t max_node_count = 0;
  for (const Tree& tree : model.trees) {
    max_node_count = std::max(max_node_count,
                              prepared_trees_.emplace_back(prepare_tree(tree)).shap_nodes.size());
  }
  one_fraction_masks_.assign(2 * max_node_count + 2, UINT64_MAX);
  scratch_.resize(2 * max_node_count + 1);
}

TreeShap::PreparedTree TreeShap::prepare_tree(const Tree& tree) {
  struct PathElement {
    NodeIndex left_child_index;
    uint32_t branch;
    // This counts the distinct features from the root down to this element.
    size_t distinct_feature_count;
  };
  PreparedTree prepared;
  prepared.shap_nodes.reserve(tree.nodes.size() / 2);
  const auto get_branch_split = [&](uint32_t branch) -> ShapNode& {
    return prepared.shap_nodes[branch / 2 - 1];
  };
  std::vector<PathElement> path;
  size_t max_feature_count = 1;
  for (NodeIndex node_index = 0; node_index < tree.nodes.size(); ++node_index) {
    poll_interrupts(node_index);
    // A node that does not follow its parent is a right child, so the path unwinds to that parent.
    if (node_index > 0 && path.back().left_child_index != node_index) {
      while (get_branch_split(path.back().branch).node.right != node_index) path.pop_back();
      ++path.back().branch;
    }
    const Node& node = tree.nodes[node_index];
    if (node.is_leaf()) continue;
    const auto shap_index = static_cast<uint32_t>(prepared.shap_nodes.size() + 1);
    if (node_index > 0)
      get_branch_split(path.back().branch).children[path.back().branch % 2] = shap_index;
    const auto same_feature_element = std::ranges::find(
        path.rbegin(), path.rend(), node.feature,
        [&](PathElement element) { return get_branch_split(element.branch).node.feature; });
    const uint32_t same_feature_branch =
        same_feature_element == path.rend() ? 0 : same_feature_element->branch;
    const double same_feature_zero_fraction =
        same_feature_branch == 0
            ? 1
            : get_branch_split(same_feature_branch).zero_fractions[same_feature_branch % 2];
    const double left_weight = tree.stats[node_index + 1].weight;
    const double right_weight = tree.stats[node.right].weight;
    // The lower limit keeps every factor positive, because integrate_tree divides by factors.
    const auto compute_zero_fraction = [&](double weight) {
      return std::max(weight / (left_weight + right_weight) * same_feature_zero_fraction, 1e-100);
    };
    prepared.shap_nodes.push_back(
        {node,
         same_feature_zero_fraction,
         {compute_zero_fraction(left_weight), compute_zero_fraction(right_weight)},
         {1, 1},
         {},
         same_feature_branch,
         node_index});
    path.push_back({node_index + 1, 2 * shap_index,
                    (node_index > 0 ? path.back().distinct_feature_count : 0) +
                        (same_feature_branch == 0 ? 1 : 0)});
    max_feature_count = std::max(max_feature_count, path.back().distinct_feature_count);
  }
  prepared.shap_nodes = reorder_breadth_first(prepared.shap_nodes);
  prepared.rule_index = (max_feature_count - 1) / (2 * kPointsPerVector);
  quadrature_rules_.resize(std::max(quadrature_rules_.size(), prepared.rule_index + 1));
  if (quadrature_rules_[prepared.rule_index].points.empty())
    quadrature_rules_[prepared.rule_index] =
        make_gauss_legendre_rule((prepared.rule_index + 1) * kPointsPerVector);
  return prepared;
}

// Leaf values are relative to the root's value, so that a large offset costs no precision.
void TreeShap::set_leaf_values(const Tree& tree, uint32_t label, PreparedTree& prepared) const {
  const auto get_node_value = [&](NodeIndex node_index) {
    return model_.has_node_probabilities() ? tree.get_probability(node_index, label)
                                           : tree.stats[node_index].value;
  };
  const double root_value = get_node_value(0);
  double sum = 0;
  for (ShapNode& shap_node : prepared.shap_nodes) {
    poll_interrupts(shap_node.node_index);
    for (const size_t side : {0, 1}) {
      if (shap_node.children[side] != 0) continue;
      const NodeIndex leaf = side == 0 ? shap_node.node_index + 1 : shap_node.node.right;
      shap_node.leaf_values[side] = (get_node_value(leaf) - root_value) * tree.weight;
      sum += shap_node.leaf_values[side] * tree.stats[leaf].weight;
    }
  }
  prepared.expected_value = root_value * tree.weight + sum / tree.stats[0].weight;
}

double TreeShap::compute_contributions(std::span<const FeatureValue> values, uint32_t label,
                                       std::vector<double>& contributions) {
  if (const uint32_t leaf_value_label = model_.has_node_probabilities() ? label : 0;
      leaf_value_label_ != leaf_value_label) {
    leaf_value_label_.reset();
    for (size_t i = 0; i < prepared_trees_.size(); ++i)
      set_leaf_values(model_.trees[i], leaf_value_label, prepared_trees_[i]);
    leaf_value_label_ = leaf_value_label;
  }
  const size_t output_index = model_.get_output_index(label);
  std::vector<PointVector> sums(values.size());
  double expected_value = 0;
  for (size_t tree_index = 0; tree_index < prepared_trees_.size(); ++tree_index) {
    const Tree& tree = model_.trees[tree_index];
    const PreparedTree& prepared = prepared_trees_[tree_index];
    if (!model_.has_node_probabilities() && tree.output_index != output_index) continue;
    expected_value += prepared.expected_value;
    uint64_t* const one_fraction_masks = one_fraction_masks_.data();
    for (uint64_t* next_mask = one_fraction_masks + 2;
         const ShapNode& shap_node : prepared.shap_nodes) {
      const uint64_t same_feature_mask = one_fraction_masks[shap_node.same_feature_branch];
      const auto left_mask =
          -static_cast<uint64_t>(tree.goes_left(shap_node.node, values[shap_node.node.feature]));
      *next_mask++ = same_feature_mask & left_mask;
      *next_mask++ = same_feature_mask & ~left_mask;
    }
    const QuadratureRule& rule = quadrature_rules_[prepared.rule_index];
    for (size_t i = 0; i < rule.points.size() && !prepared.shap_nodes.empty(); ++i) {
      check_for_interrupts();
      integrate_tree(prepared.shap_nodes, one_fraction_masks, rule.points[i], rule.weights[i],
                     scratch_.data(), sums.data());
    }
  }
  const double scale = model_.get_output_sign(label) / model_.compute_total_tree_weight();
  contributions.clear();
  for (const PointVector& sum : sums) {
    // Adding 0.0 turns -0 into 0.
    contributions.push_back(std::accumulate(sum.begin(), sum.end(), 0.0) * scale + 0.0);
  }
  return model_.get_output_sign(label) * model_.get_base_score(output_index) +
         expected_value * scale;
}

std::string_view get_contribution_unit(const Model& model) {
  if (model.link == Link::kIdentity) return model.is_classifier() ? "probability" : "value";
  return model.link == Link::kLog || model.link == Link::kLog1p ? "log" : "log-odds";
}

std::vector<size_t> rank_contributions(std::span<const double> contributions) {
  std::vector<size_t> order(contributions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return std::abs(contributions[i]); });
  return order;
}

}  // namespace dtree
