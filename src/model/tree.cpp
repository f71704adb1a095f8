#include "model/tree.h"

#include "common/interrupt.h"

namespace dtree {

double Tree::compute_gain(NodeIndex node_index) const {
  const NodeStats& parent = stats[node_index];
  const auto get_weighted_impurity = [&](const NodeStats& child) {
    return child.weight / parent.weight * child.impurity;
  };
  return std::max(0.0, parent.impurity - (get_weighted_impurity(stats[node_index + 1]) +
                                          get_weighted_impurity(stats[nodes[node_index].right])));
}

std::vector<int> Tree::compute_depths() const {
  // A leaf writes to index 0, which is reset afterwards. That avoids an unpredictable branch.
  std::vector<int> depth(nodes.size());
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    const NodeIndex right = nodes[node].right;
    depth[right] = depth[(node + 1) * static_cast<NodeIndex>(right != 0)] = depth[node] + 1;
  }
  depth[0] = 0;
  return depth;
}

std::vector<NodeIndex> Tree::compute_parents() const {
  std::vector<NodeIndex> parents(nodes.size());
  for (NodeIndex i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].is_leaf()) parents[i + 1] = parents[nodes[i].right] = i;
  }
  return parents;
}

size_t Tree::get_memory_size() const {
  return sizeof(Tree) + nodes.size() * (sizeof(Node) + sizeof(NodeStats)) +
         probabilities.item_count() * sizeof(ClassProbability) +
         probabilities.size() * sizeof(uint32_t) + category_sets.get_memory_size();
}

size_t CategorySets::get_memory_size() const {
  // This estimates the vector, its control block and their malloc headers.
  constexpr size_t kSetOverheadBytes = 64;
  size_t total = 0;
  for (const CategorySet& set : sets_) {
    // A shared set is divided among its owners, so that it counts once per model.
    total += sizeof(set) + (kSetOverheadBytes + set->size() * sizeof(uint32_t)) / set.use_count();
  }
  return total;
}

Tree prune_nodes(const Tree& tree, const std::function<bool(NodeIndex, int depth)>& becomes_leaf) {
  Tree pruned;
  pruned.has_derived_stats = tree.has_derived_stats;
  std::vector<bool> is_split;
  for (std::vector<std::pair<NodeIndex, int>> pending{{0, 0}}; !pending.empty();) {
    poll_interrupts(pruned.nodes.size());
    const auto [node_index, depth] = pending.back();
    pending.pop_back();
    Node node = tree.nodes[node_index].is_leaf() || becomes_leaf(node_index, depth)
                    ? Node()
                    : tree.nodes[node_index];
    if (!node.is_leaf()) {
      pending.emplace_back(node.right, depth + 1);
      pending.emplace_back(node_index + 1, depth + 1);
    }
    if (node.is_categorical)
      node.operand = pruned.category_sets.add(tree.category_sets.get_shared(node.operand));
    is_split.push_back(!node.is_leaf());
    pruned.nodes.push_back(node);
    pruned.stats.push_back(tree.stats[node_index]);
    if (tree.probabilities.size() > 0)
      pruned.probabilities.push_back(tree.probabilities[node_index]);
  }
  link_children(pruned.nodes, is_split);
  return pruned;
}

bool link_children(std::vector<Node>& nodes, const std::vector<bool>& is_split) {
  // In reverse preorder, a split's left child is on top of the stack of subtree roots, and its
  // right child is below that. Two sentinel entries let leaves take the same path without a branch.
  std::vector<NodeIndex> subtree_roots(nodes.size() + 2);
  size_t stack_size = 2;
  for (auto i = static_cast<NodeIndex>(nodes.size()); i-- > 0;) {
    const auto split_flag = static_cast<NodeIndex>(is_split[i]);
    nodes[i].right = subtree_roots[stack_size - 2] * split_flag;
    stack_size -= size_t{2} * split_flag;
    if (stack_size < 2) return false;
    subtree_roots[stack_size++] = i;
  }
  return stack_size == 3;
}

}  // namespace dtree
