// Aborts the training of an ensemble as soon as its trees would exceed a model's size limits.
#pragma once

#include <cstddef>

#include "model/tree.h"

namespace dtree {

// Returns the memory that one node with `probability_count` class probabilities uses once decoded.
constexpr size_t get_decoded_node_bytes(size_t probability_count) {
  return sizeof(Node) + sizeof(NodeStats) + sizeof(uint32_t) +
         probability_count * sizeof(ClassProbability);
}

class ModelSizeBudget {
 public:
  // Throws if the trees so far exceed a limit. `class_count` is 0 if the leaves have no class
  // probabilities. Otherwise tree.probabilities must have one entry per leaf.
  void add_tree(const Tree& tree, size_t class_count);
  // Throws if `tree_count` trees would exceed a limit even if they were 25% smaller than the mean
  // so far. This suits a forest, whose trees have similar sizes.
  void check_projected_size(size_t tree_count) const;

 private:
  size_t tree_count_ = 0;
  // These are a lower bound and an upper bound on the total size of the trees so far.
  size_t min_encoded_bytes_ = 0;
  size_t max_decoded_bytes_ = 0;
};

}  // namespace dtree
