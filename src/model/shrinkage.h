// Hierarchical shrinkage (Agarwal et al., 2022), which smooths the predictions of a single tree.
#pragma once

#include "model/tree.h"

namespace dtree {

// Multiplies the difference between each node's prediction and its parent's by
// n / (n + `smoothing_row_count`).
//
// The paper uses the parent's row count for n. Here n is the geometric mean of the parent's and the
// child's row counts, so that a small child of a large node is also shrunk strongly. The factor
// never increases with depth, so each result is a weighted mean of the predictions on the node's
// path.
void apply_shrinkage(Tree& tree, double smoothing_row_count);

}  // namespace dtree
