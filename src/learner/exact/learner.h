// Grows a CART tree whose splits are the best over all thresholds, not only over bin boundaries.
//
// Each node goes through these steps:
//   1. It gets a TargetQuantizer, usually its parent's, so that all sums are exact integers.
//   2. A large node gets a Histogram, by subtraction if it is the larger child. Where sorting is
//      cheaper, a node of at most 4,096 rows gets PresortedRows instead, which its subtree shares.
//      A node with neither sorts its rows by each feature.
//   3. SplitFinder finds its best split (see numeric_splitter.h and gain_bounds.h).
//   4. DataPartition moves the rows of each child into a contiguous range.
// Finally, build_tree() numbers the nodes and computes their statistics.
//
// The tree does not depend on the order of the rows, the number of threads or the instruction set:
// sums are integers, gains are rounded before they are compared, and SplitId breaks ties.
#pragma once

#include <functional>
#include <set>

#include "common/thread_pool.h"
#include "dataset/training_set.h"
#include "learner/exact/binned_dataset.h"
#include "model/tree.h"
#include "train/options.h"

namespace dtree::exact {

// Applies every size limit of `options` except ccp_alpha. `row_indices` must be ascending. The
// progress of `thread_pool` advances by their count.
Tree grow_tree(const TrainingSet& set, const ExactBinnedDataset& dataset,
               TrackedVector<RowIndex> row_indices, const Options& options,
               ThreadPool& thread_pool);

// Like grow_tree(), for each minimum leaf row count in `leaf_sizes` in ascending order. Each tree
// reuses the splits of the previous one that are still allowed. If options.max_leaf_nodes is set,
// `leaf_sizes` must have one element.
void grow_trees(const TrainingSet& set, const ExactBinnedDataset& dataset,
                TrackedVector<RowIndex> row_indices, const Options& options,
                const std::set<int64_t>& leaf_sizes, ThreadPool& thread_pool,
                const std::function<void(int64_t leaf_size, const Tree&)>& consume_tree);

double compute_root_impurity(const TrainingSet& set, Criterion criterion, ThreadPool& thread_pool);

}  // namespace dtree::exact
