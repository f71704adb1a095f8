// Minimal cost-complexity pruning (Breiman et al., 1984). `alpha` is the cost of one leaf, which
// scikit-learn and the SQL interface call ccp_alpha.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/model.h"

namespace dtree {

// Returns, for each node, the smallest alpha at which it is a leaf or has been removed. A child's
// value never exceeds its parent's.
std::vector<double> compute_collapse_alphas(const Tree& tree);

// Returns true if pruning with `alpha` collapses a split. The tolerance makes a subtree whose gain
// equals its cost collapse regardless of rounding. An `alpha` of 0 collapses nothing.
inline bool is_collapsed(double collapse_alpha, double alpha) {
  return alpha > 0 && collapse_alpha <= alpha * (1 + 1e-12);
}

// Returns the smallest subtree that minimizes its weighted impurity plus `alpha` per leaf. An
// `alpha` of 0 keeps the whole tree.
Tree prune_tree(const Tree& tree, double alpha);

// Prunes the tree of `model`, and updates its options and cross-validation record. Throws if
// `model` is an ensemble, or if `alpha` is negative or not finite.
Model prune_model(Model model, double alpha);

struct PruningStep {
  double alpha;
  size_t leaf_count;
  double impurity;  // This is the weighted mean impurity of the leaves.
};

// Returns the optimal subtrees in order of increasing alpha, from the whole tree to the root alone.
std::vector<PruningStep> compute_pruning_path(const Tree& tree);

// Returns the cross-validated score of the subtree that is optimal in [`alpha`, `next_alpha`), or
// nothing if `model` has no scores by alpha.
std::optional<CvScore> find_alpha_score(const Model& model, double alpha, double next_alpha);

}  // namespace dtree
