// Computes the horizontal positions of a tree's nodes with the Reingold-Tilford algorithm.
#pragma once

#include <span>
#include <vector>

#include "explain/outline.h"

namespace dtree {

// Returns the center of each node's box, with the leftmost edge at 0. A parent is midway between
// its children, and boxes of equal depth are at least `gap` apart.
std::vector<double> compute_node_centers(std::span<const OutlineNode> outline,
                                         std::span<const double> widths, double gap);

}  // namespace dtree
