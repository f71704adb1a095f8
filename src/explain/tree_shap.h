// Exact path-dependent TreeSHAP (Lundberg et al., 2020), in O(nodes * d) time per tree, where d is
// the largest number of distinct features on a path.
//
// For one leaf and one feature on its path, define as in the paper:
//   - the zero fraction z, the fraction of the training weight that passes the feature's splits;
//   - the one fraction o, which is 1 if the row passes all of those splits and 0 otherwise.
// The leaf then contributes to that feature
//
//     leaf_value * (o - z) * integral over t in [0, 1] of the product of f(t),
//
// where the product has one factor f(t) = z + (o - z) * t for each other feature on the path. The
// integrand is a polynomial, so Gauss-Legendre quadrature is exact. All factors are positive, which
// keeps the method stable at any depth, and leaves share the partial products of their common path.
//
// Example: a leaf of value 8 lies behind splits on a (z = 0.5) and b (z = 0.25), and the row passes
// both. The integral of b's factor is (0.25 + 1) / 2, so a receives 8 * 0.5 * 0.625 = 2.5. Likewise
// b receives 8 * 0.75 * 0.75 = 4.5. If all other leaves are 0, the baseline is 8 * 0.5 * 0.25 = 1,
// and the three terms sum to 8.
//
// The work has two phases:
//   1. The constructor computes the zero fractions and picks a quadrature rule for each tree.
//   2. For each row, compute_contributions sets the one fractions, and integrate_tree makes one
//      downward and one upward pass over each tree per vector of quadrature points.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "explain/shap_kernel.h"
#include "model/model.h"

namespace dtree {

class TreeShap {
 public:
  // `model` must outlive this object.
  explicit TreeShap(const Model& model);

  // Sets `contributions` to one SHAP value per feature, and returns the baseline. The baseline plus
  // all contributions is the raw score of `label`. `values` has one entry per feature.
  double compute_contributions(std::span<const FeatureValue> values, uint32_t label,
                               std::vector<double>& contributions);

  // Holds quadrature points in [0, 1] and their weights.
  struct QuadratureRule {
    std::vector<PointVector> points;
    std::vector<PointVector> weights;
  };

 private:
  struct PreparedTree {
    std::vector<ShapNode> shap_nodes;
    size_t rule_index = 0;
    // This is the tree's output averaged over the training rows, times Tree::weight.
    double expected_value = 0;
  };

  PreparedTree prepare_tree(const Tree& tree);
  void set_leaf_values(const Tree& tree, uint32_t label, PreparedTree& prepared) const;

  const Model& model_;
  std::vector<PreparedTree> prepared_trees_;
  // This is the label for which ShapNode::leaf_values was computed. It is 0 if the model has no
  // node probabilities, and nullopt while the values are not set.
  std::optional<uint32_t> leaf_value_label_;
  // Entry i is the rule with i + 1 vectors of points. It is empty if no tree needs it.
  std::vector<QuadratureRule> quadrature_rules_;
  std::vector<uint64_t> one_fraction_masks_;
  std::vector<PointVector> scratch_;
};

// Returns the unit in which the contributions of `model` are additive.
std::string_view get_contribution_unit(const Model& model);

// Returns the feature indices in descending order of absolute contribution.
std::vector<size_t> rank_contributions(std::span<const double> contributions);

}  // namespace dtree
