#include "model/prune.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/json.h"

namespace dtree {
namespace {

// A connected group of splits that collapse at the same alpha, which is their mean weighted gain.
struct SplitGroup {
  double total_gain;
  double split_count;

  double alpha() const { return total_gain / split_count; }
  bool operator<(const SplitGroup& other) const { return alpha() < other.alpha(); }
};

}  // namespace

// A split cannot be removed before the splits below it. The bottom-up pass therefore starts a group
// for each split, and absorbs the highest-alpha group below it while that alpha exceeds its own.
// For example, a split of gain 1 above a split of gain 5 forms one group with alpha
// (1 + 5) / 2 = 3. The top-down pass then caps each node's alpha at that of its parent.
std::vector<double> compute_collapse_alphas(const Tree& tree) {
  std::vector<double> alphas(tree.nodes.size());
  // In reverse preorder, the heaps of a node's two subtrees are on top of the stack.
  std::vector<std::priority_queue<SplitGroup>> stack;
  for (auto node_index = static_cast<NodeIndex>(tree.nodes.size()); node_index-- > 0;) {
    poll_interrupts(node_index);
    if (tree.nodes[node_index].is_leaf()) {
      stack.emplace_back();
      continue;
    }
    std::priority_queue<SplitGroup> sibling_groups = std::move(stack.back());
    stack.pop_back();
    std::priority_queue<SplitGroup>& subtree_groups = stack.back();
    // Merging the smaller heap into the larger one moves each group O(log n) times.
    if (subtree_groups.size() < sibling_groups.size()) subtree_groups.swap(sibling_groups);
    for (; !sibling_groups.empty(); sibling_groups.pop()) subtree_groups.push(sibling_groups.top());
    SplitGroup group{tree.compute_weighted_gain(node_index), 1};
    for (; !subtree_groups.empty() && group < subtree_groups.top(); subtree_groups.pop()) {
      group = {group.total_gain + subtree_groups.top().total_gain,
               group.split_count + subtree_groups.top().split_count};
    }
    subtree_groups.push(group);
    alphas[node_index] = group.alpha();
  }
  for (NodeIndex node_index = 0; node_index < tree.nodes.size(); ++node_index) {
    if (tree.nodes[node_index].is_leaf()) continue;
    for (const NodeIndex child : {node_index + 1, tree.nodes[node_index].right}) {
      alphas[child] = std::min(alphas[child], alphas[node_index]);
    }
  }
  return alphas;
}

Tree prune_tree(const Tree& tree, double alpha) {
  const std::vector<double> alphas = compute_collapse_alphas(tree);
  return prune_nodes(tree, [&](NodeIndex node_index, int /*depth*/) {
    return is_collapsed(alphas[node_index], alpha);
  });
}

std::vector<PruningStep> compute_pruning_path(const Tree& tree) {
  const std::vector<double> alphas = compute_collapse_alphas(tree);
  std::vector<std::pair<double, double>> splits;  // Each pair is a collapse alpha and a gain.
  PruningStep step{0, tree.leaf_count(), 0};
  for (NodeIndex node_index = 0; node_index < tree.nodes.size(); ++node_index) {
    if (tree.nodes[node_index].is_leaf()) {
      step.impurity +=
          tree.stats[node_index].weight / tree.stats[0].weight * tree.stats[node_index].impurity;
    } else {
      splits.emplace_back(alphas[node_index], tree.compute_weighted_gain(node_index));
    }
  }
  sort_interruptibly(splits);
  std::vector<PruningStep> path{step};
  for (const auto& [alpha, gain] : splits) {
    step = {alpha, step.leaf_count - 1, step.impurity + gain};
    if (is_collapsed(alpha, path.back().alpha)) {
      path.back() = {path.back().alpha, step.leaf_count, step.impurity};
    } else if (alpha > 0 || step.leaf_count == 1) {
      path.push_back(
          {std::max(alpha, std::numeric_limits<double>::min()), step.leaf_count, step.impurity});
    }
  }
  return path;
}

Model prune_model(Model model, double alpha) {
  if (!(alpha >= 0 && std::isfinite(alpha))) {
    throw Error(ErrorCode::kInvalidArgument,
                R"(argument "ccp_alpha" must be a finite number >= 0, not {})", alpha)
        .with_hint("Use a value from dtree.pruning_path(model).");
  }
  const size_t node_count = model.get_single_tree("prune").nodes.size();
  model.trees[0] = prune_tree(model.trees[0], alpha);
  if (model.trees[0].nodes.size() == node_count) return model;
  clear_unused_feature_values(model);

  Json options = Json::parse(model.options);
  options["ccp_alpha"] = alpha;
  model.options = options.dump();
  // The candidates' scores describe the unpruned tree, and smaller alphas are no longer reachable.
  if (model.cv) {
    model.cv->candidates.clear();
    std::erase_if(model.cv->alpha_scores,
                  [&](const AlphaScore& entry) { return entry.alpha < alpha; });
  }
  return model;
}

std::optional<CvScore> find_alpha_score(const Model& model, double alpha, double next_alpha) {
  if (!model.cv || model.cv->alpha_scores.empty()) return std::nullopt;
  // The geometric mean represents the range, as in Breiman et al. The first range starts at 0.
  const std::vector<AlphaScore>& alpha_scores = model.cv->alpha_scores;
  const double midpoint = alpha == 0 ? 0 : std::sqrt(alpha) * std::sqrt(next_alpha);
  auto nearest = std::ranges::lower_bound(alpha_scores, midpoint, {}, &AlphaScore::alpha);
  if (nearest == alpha_scores.end() ||
      (nearest != alpha_scores.begin() && nearest->alpha >= next_alpha))
    --nearest;
  return nearest->score;
}

}  // namespace dtree
