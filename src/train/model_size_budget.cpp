#include "train/model_size_budget.h"

#include "common/limits.h"
#include "io/binary_codec.h"

namespace dtree {

void ModelSizeBudget::add_tree(const Tree& tree, size_t class_count) {
  constexpr size_t kMinEncodedNodeBytes = 4;
  ++tree_count_;
  min_encoded_bytes_ += kMinEncodedNodeBytes * tree.nodes.size();
  check_model_size(min_encoded_bytes_);

  max_decoded_bytes_ += sizeof(Tree) + tree.category_sets.get_memory_size();
  // A split node lists at most the classes of its two children.
  std::vector<size_t> probability_counts(tree.nodes.size());
  size_t leaf_index = tree.probabilities.size();
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    if (!node.is_leaf()) {
      probability_counts[i] =
          std::min(class_count, probability_counts[i + 1] + probability_counts[node.right]);
    } else if (class_count > 0) {
      probability_counts[i] = tree.probabilities[--leaf_index].size();
    }
    max_decoded_bytes_ += get_decoded_node_bytes(probability_counts[i]);
  }
  check_decoded_size(max_decoded_bytes_);
}

void ModelSizeBudget::check_projected_size(size_t tree_count) const {
  check_model_size(min_encoded_bytes_ / tree_count_ * tree_count * 3 / 4);
  check_decoded_size(max_decoded_bytes_ / tree_count_ * tree_count * 3 / 4);
}

}  // namespace dtree
