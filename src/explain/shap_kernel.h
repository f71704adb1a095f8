// The inner loop of TreeSHAP, which evaluates one tree at several quadrature points at once.
// tree_shap.h defines the zero fraction z, the one fraction o and the factor f.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "model/tree.h"

namespace dtree {

// The vector width is fixed, so that every instruction set sums in the same order.
constexpr size_t kPointsPerVector = 4;
struct alignas(32) PointVector : std::array<double, kPointsPerVector> {};

// A split node. The nodes of a tree are numbered from 1 in breadth-first order. Node n has the left
// branch 2n and the right branch 2n + 1. Node 0 stands for a leaf, and branch 0 for no branch.
struct ShapNode {
  Node node;
  // This is the zero fraction of same_feature_branch, or 1 if there is none.
  double same_feature_zero_fraction;
  // These are the feature's zero fractions from the root down to each child.
  std::array<double, 2> zero_fractions;
  // For a leaf child, an entry is (leaf value - root value) * Tree::weight. For a split, it is 1.
  std::array<double, 2> leaf_values;
  std::array<uint32_t, 2> children;
  // This is the branch taken at the nearest ancestor that splits on the same feature, or 0.
  uint32_t same_feature_branch;
  NodeIndex node_index;
};

// Adds the tree's contributions to `sums`, which is indexed by feature. `one_fraction_masks` is
// indexed by branch, and has all bits set where o is 1. `scratch` needs 2 * shap_nodes.size() + 1
// entries.
void integrate_tree(std::span<const ShapNode> shap_nodes, const uint64_t* one_fraction_masks,
                    const PointVector& points, const PointVector& weights, PointVector* scratch,
                    PointVector* sums);

}  // namespace dtree
