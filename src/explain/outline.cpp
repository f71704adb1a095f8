#include "explain/outline.h"

#include "common/error.h"

namespace dtree {

std::vector<OutlineNode> build_outline(const Tree& tree, int64_t max_depth) {
  if (max_depth < 0) {
    throw Error(ErrorCode::kInvalidArgument, "argument \"max_depth\" must be at least 0, not {}",
                max_depth)
        .with_hint("Omit it to show the whole tree.");
  }
  struct Subtree {
    OutlineNode root;
    size_t end_index;
  };
  std::vector<OutlineNode> outline;
  for (std::vector<Subtree> pending{{{}, tree.nodes.size()}}; !pending.empty();) {
    auto [outline_node, end_index] = pending.back();
    pending.pop_back();
    const Node& node = tree.nodes[outline_node.node_index];
    if (!node.is_leaf() && outline_node.depth == max_depth) {
      outline_node.hidden_leaf_count = (end_index - outline_node.node_index + 1) / 2;
    } else if (!node.is_leaf()) {
      pending.push_back({{node.right, outline_node.depth + 1, outline.size(), false}, end_index});
      pending.push_back(
          {{outline_node.node_index + 1, outline_node.depth + 1, outline.size(), true},
           node.right});
    }
    outline.push_back(outline_node);
  }
  return outline;
}

}  // namespace dtree
