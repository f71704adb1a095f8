// Derives the statistics of an ensemble's split nodes from those of its leaves.
//
// Training, the importers and the stored format provide statistics for leaves only, which saves
// time and memory. In that state Model::has_split_stats is false, the NodeStats of splits are
// meaningless, and Tree::probabilities has one list per leaf. Such a model can be encoded, but not
// validated, explained or used for prediction. decode_model calls compute_node_stats on every tree.
#pragma once

#include "model/model.h"

namespace dtree {

// Computes the statistics of all splits in `tree`, which must have leaf statistics only, and sets
// Tree::has_derived_stats. If `model` has node probabilities, it also computes the impurity of
// every node, and leaves one list in Tree::probabilities per node.
void compute_node_stats(const Model& model, Tree& tree);

}  // namespace dtree
