// Converts the linked nodes of a grown tree into a Tree in preorder, with node statistics.
#pragma once

#include <span>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "learner/exact/partition.h"
#include "model/model.h"

namespace dtree::exact {

// A node of a growing tree. Both children are null in a leaf.
struct TreeNode {
  RowRange range;
  TreeNode* left = nullptr;
  TreeNode* right = nullptr;
  Node split{};  // build_tree() fills in `right`, and `operand` for a categorical split.
  TrackedVector<uint32_t> left_categories{};  // These are indices into Feature::categories.
};

Tree build_tree(const TrainingSet& set, const DataPartition& partition, const TreeNode& root,
                Criterion criterion, ThreadPool& thread_pool);

// The result does not depend on the order of `row_indices`.
double compute_total_weight(const TrainingSet& set, std::span<const RowIndex> row_indices);

}  // namespace dtree::exact
