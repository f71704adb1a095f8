#include "explain/shap_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "explain/shap_kernel.cpp"
#include <hwy/foreach_target.h>  // must come first
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dtree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A branch's factor f replaces the factor f' of its same_feature_branch, whose fractions are z' and
// o'. That ancestor credits the feature with (o' - z') / f' times the terms of all leaves below it.
// For the leaves below this branch, the correct multiplier is (o - z) / f, so this branch adds the
// difference. Multiplied by f, the difference is (o * z' - o' * z) / f'.
void integrate_tree_simd(std::span<const ShapNode> shap_nodes, const uint64_t* one_fraction_masks,
                         const PointVector& points, const PointVector& weights,
                         PointVector* scratch, PointVector* sums) {
  const hn::CappedTag<double, kPointsPerVector> tag;
  const auto one = hn::Set(tag, 1);
  PointVector* const inverse_ancestor_factors = scratch + shap_nodes.size();
  for (size_t lane = 0; lane < kPointsPerVector; lane += hn::Lanes(tag)) {
    const auto load_lanes = [&](const PointVector& from)
                                HWY_ATTR { return hn::Load(tag, &from[lane]); };
    const auto store_lanes = [&](PointVector& to, auto value)
                                 HWY_ATTR { hn::Store(value, tag, &to[lane]); };
    const auto point = load_lanes(points);
    const auto one_minus_point = hn::Sub(one, point);
    const auto multiply_by_one_fraction = [&](size_t branch, auto value) HWY_ATTR {
      return hn::And(hn::BitCast(tag, hn::Set(hn::RebindToUnsigned<decltype(tag)>(),
                                              one_fraction_masks[branch])),
                     value);
    };
    const auto compute_factor = [&](double zero_fraction, size_t branch) HWY_ATTR {
      return hn::Add(hn::Mul(hn::Set(tag, zero_fraction), one_minus_point),
                     multiply_by_one_fraction(branch, point));
    };

    // The downward pass stores, for each node, the quadrature weight times the factors of the other
    // features on the path to it.
    store_lanes(scratch[1], load_lanes(weights));
    for (size_t i = 1; i <= shap_nodes.size(); ++i) {
      const ShapNode& shap_node = shap_nodes[i - 1];
      // The division does not depend on the parent's result, so it can start early.
      const auto inverse_ancestor_factor = hn::Div(
          one, compute_factor(shap_node.same_feature_zero_fraction, shap_node.same_feature_branch));
      store_lanes(inverse_ancestor_factors[i], inverse_ancestor_factor);
      const auto path_product = hn::Mul(load_lanes(scratch[i]), inverse_ancestor_factor);
      store_lanes(scratch[i], path_product);
      store_lanes(scratch[shap_node.children[0]],
                  hn::Mul(path_product, compute_factor(shap_node.zero_fractions[0], 2 * i)));
      store_lanes(scratch[shap_node.children[1]],
                  hn::Mul(path_product, compute_factor(shap_node.zero_fractions[1], 2 * i + 1)));
    }

    // The upward pass replaces that product by the sum, over the node's leaves, of the leaf value
    // times f / f' for each branch between the node and the leaf.
    store_lanes(scratch[0], one);
    for (size_t i = shap_nodes.size(); i > 0; --i) {
      const ShapNode& shap_node = shap_nodes[i - 1];
      const auto inverse_ancestor_factor = load_lanes(inverse_ancestor_factors[i]);
      const auto left = hn::Mul(load_lanes(scratch[shap_node.children[0]]),
                                hn::Set(tag, shap_node.leaf_values[0]));
      const auto right = hn::Mul(load_lanes(scratch[shap_node.children[1]]),
                                 hn::Set(tag, shap_node.leaf_values[1]));
      const auto one_weighted_sum =
          hn::Or(multiply_by_one_fraction(2 * i, left), multiply_by_one_fraction(2 * i + 1, right));
      const auto zero_weighted_sum =
          hn::Add(hn::Mul(hn::Set(tag, shap_node.zero_fractions[0]), left),
                  hn::Mul(hn::Set(tag, shap_node.zero_fractions[1]), right));
      const auto contribution_factor =
          hn::Sub(hn::Mul(one_weighted_sum, hn::Set(tag, shap_node.same_feature_zero_fraction)),
                  multiply_by_one_fraction(shap_node.same_feature_branch, zero_weighted_sum));
      PointVector& sum = sums[shap_node.node.feature];
      store_lanes(sum, hn::Add(load_lanes(sum),
                               hn::Mul(load_lanes(scratch[i]),
                                       hn::Mul(contribution_factor, inverse_ancestor_factor))));
      store_lanes(scratch[i], hn::Mul(hn::Add(hn::Mul(zero_weighted_sum, one_minus_point),
                                              hn::Mul(one_weighted_sum, point)),
                                      inverse_ancestor_factor));
    }
  }
}

}  // namespace dtree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtree {

HWY_EXPORT(integrate_tree_simd);

void integrate_tree(std::span<const ShapNode> shap_nodes, const uint64_t* one_fraction_masks,
                    const PointVector& points, const PointVector& weights, PointVector* scratch,
                    PointVector* sums) {
  HWY_DYNAMIC_DISPATCH(integrate_tree_simd)
  (shap_nodes, one_fraction_masks, points, weights, scratch, sums);
}

}  // namespace dtree
#endif
