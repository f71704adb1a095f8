// An outline lists the nodes of a tree that a text export or a picture shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/tree.h"

namespace dtree {

struct OutlineNode {
  NodeIndex node_index = 0;
  int depth = 0;
  // This is the parent's index in the outline, not in the tree.
  size_t parent_outline_index = 0;
  bool is_left = false;
  // This counts the leaves below a split at the depth limit, and is 0 elsewhere.
  size_t hidden_leaf_count = 0;
};

// Returns the nodes down to `max_depth`, in preorder.
std::vector<OutlineNode> build_outline(const Tree& tree, int64_t max_depth);

}  // namespace dtree
