// Scores every point of every TreeGrid on every fold, growing as few trees as possible.
//
// Grids that differ only in ccp_alpha, max_depth, min_samples_split and min_samples_leaf (the leaf
// size) form a group, unless they set max_leaf_nodes. For each fold, the group grows one tree per
// leaf size under its least restrictive limits, and truncates that tree for each grid. One task
// handles one group on one fold.
#pragma once

#include <span>

#include "learner/exact/binned_dataset.h"
#include "train/cross_validation.h"
#include "train/tree_grid.h"

namespace dtree {

// Fills in `fold_scores` of each of `grids`.
void score_tree_grids(const TrainingSet& set, const exact::ExactBinnedDataset& dataset,
                      const CrossValidator& cross_validator, Metric metric,
                      std::span<TreeGrid> grids, ThreadPool& thread_pool);

}  // namespace dtree
