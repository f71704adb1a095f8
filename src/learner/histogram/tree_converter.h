// Converts a tree that splits on bins into a model's Tree, which splits on feature values.
#pragma once

#include <map>
#include <mutex>

#include "learner/histogram/model_tree_partition.h"

namespace dtree {

// One instance serves all trees of an ensemble, and is thread-safe.
class TreeConverter {
 public:
  explicit TreeConverter(const EncodedFeatures& features) : features_(features) {}

  // Returns a tree whose statistics are all zero. Sets partition_node_indices[i] to the index in
  // stored.nodes() of the tree's node i.
  Tree build_tree(const ModelTreePartition& stored,
                  TrackedVector<uint32_t>& partition_node_indices);

 private:
  Node convert_split(const SplitInfo& split, CategorySets& category_sets);

  const EncodedFeatures& features_;
  // The trees share the category set for each column index and set of left bins. A target-encoded
  // column has few distinct splits, but each may list very many categories.
  std::map<std::pair<uint32_t, BinSet>, CategorySet> category_set_cache_;
  std::mutex cache_mutex_;
};

}  // namespace dtree
