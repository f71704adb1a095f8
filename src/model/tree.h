// A binary decision tree, and the rule that routes a value through a split.
//
// Nodes are stored in preorder. The root has index 0, the left child of node i is node i + 1, and
// every child has a higher index than its parent. A reverse loop therefore visits children first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "data/key.h"

namespace dtree {

using NodeIndex = uint32_t;

// The part of a node that prediction needs. A leaf has the default values.
struct Node {
  Key operand = 0;       // This is the threshold's key, or an index into Tree::category_sets.
  NodeIndex right = 0;   // This is the index of the right child, or 0 in a leaf.
  uint16_t feature = 0;  // This is an index into Model::features.
  bool is_categorical : 1 = false;
  bool adds_half : 1 = false;     // The threshold of an integer feature is operand + 0.5.
  bool missing_left : 1 = false;  // Missing values go to the left child.

  bool is_leaf() const { return right == 0; }
  Threshold threshold() const { return {operand, adds_half}; }
};

// The statistics of the training rows that reached a node.
struct NodeStats {
  uint32_t sample_count = 0;  // This is 0 if an imported model does not record it.
  double weight = 0;
  double impurity = 0;
  double value = 0;  // This is a regressor's prediction, or a boosted tree's raw score.
};

// Returns the variance of the union of two nodes' rows, given that their impurities are variances.
inline double compute_pooled_variance(const NodeStats& left, const NodeStats& right) {
  const double left_fraction = left.weight / (left.weight + right.weight);
  const double right_fraction = right.weight / (left.weight + right.weight);
  const double mean_difference = left.value - right.value;
  return left_fraction * left.impurity + right_fraction * right.impurity +
         left_fraction * right_fraction * mean_difference * mean_difference;
}

struct ClassProbability {
  uint32_t label;  // This is an index into Model::labels.
  double probability;
};

// Returns 0 if `label` is absent. `probabilities` must be sorted by label.
inline double find_probability(std::span<const ClassProbability> probabilities, uint32_t label) {
  const auto entry = std::ranges::lower_bound(probabilities, label, {}, &ClassProbability::label);
  return entry != probabilities.end() && entry->label == label ? entry->probability : 0;
}
// Returns the most probable label. In a tie, the one that is listed first wins.
inline uint32_t argmax_class(std::span<const ClassProbability> probabilities) {
  return std::ranges::max_element(probabilities, {}, &ClassProbability::probability)->label;
}

// A sequence of variable-length lists that are stored contiguously.
template <typename T>
class JaggedArray {
 public:
  size_t size() const { return end_offsets_.size(); }
  size_t item_count() const { return items_.size(); }

  std::span<const T> operator[](size_t index) const {
    const uint32_t begin = index == 0 ? 0 : end_offsets_[index - 1];
    return {items_.data() + begin, end_offsets_[index] - begin};
  }

  void push_back(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    end_offsets_.push_back(static_cast<uint32_t>(items_.size()));
  }

  JaggedArray reversed() const {
    JaggedArray result;
    result.items_.reserve(items_.size());
    result.end_offsets_.reserve(size());
    for (size_t i = size(); i-- > 0;) result.push_back((*this)[i]);
    return result;
  }

 private:
  std::vector<T> items_;
  std::vector<uint32_t> end_offsets_;  // Item i is the end of list i in items_.
};

// Category codes in ascending order. Several splits and trees of an ensemble may share one set.
using CategorySet = std::shared_ptr<const std::vector<uint32_t>>;

inline CategorySet make_category_set(std::vector<uint32_t> codes) {
  return std::make_shared<const std::vector<uint32_t>>(std::move(codes));
}

class CategorySets {
 public:
  std::span<const uint32_t> operator[](Key index) const { return *sets_[index]; }
  const CategorySet& get_shared(Key index) const { return sets_[index]; }

  // Appends `set`, and returns its index.
  Key add(CategorySet set) {
    sets_.push_back(std::move(set));
    return std::ssize(sets_) - 1;
  }

  size_t get_memory_size() const;

 private:
  std::vector<CategorySet> sets_;
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<NodeStats> stats;
  // This is empty unless Model::has_node_probabilities(). It has one list per node if
  // Model::has_split_stats(), and otherwise one per leaf. A list is sorted by label, and may omit
  // labels whose probability is 0.
  JaggedArray<ClassProbability> probabilities;
  // Each set holds the categories that go left. All others, including unknown ones, go right.
  CategorySets category_sets;
  uint32_t output_index = 0;       // A boosted tree adds to the raw score with this index.
  bool has_derived_stats = false;  // compute_node_stats has filled in the split nodes.
  double weight = 1;               // This is the tree's weight in a forest's mean.

  bool goes_left(const Node& node, FeatureValue value) const {
    if (value.is_missing) return node.missing_left;
    if (!node.is_categorical) return is_less_equal(value, node.threshold());
    const std::span<const uint32_t> left_codes = category_sets[node.operand];
    return std::binary_search(left_codes.begin(), left_codes.end(), value.key);
  }

  size_t leaf_count() const { return (nodes.size() + 1) / 2; }
  double get_probability(NodeIndex node_index, uint32_t label) const {
    return find_probability(probabilities[node_index], label);
  }
  // Returns the impurity of a split node minus the weighted mean impurity of its children.
  double compute_gain(NodeIndex node_index) const;
  // Returns the gain multiplied by the node's fraction of the root's weight.
  double compute_weighted_gain(NodeIndex node_index) const {
    return stats[node_index].weight / stats[0].weight * compute_gain(node_index);
  }
  // Returns the depth of each node. The root has depth 0.
  std::vector<int> compute_depths() const;
  // Returns the parent of each node. The root is its own parent.
  std::vector<NodeIndex> compute_parents() const;
  size_t get_memory_size() const;
};

// Returns a copy of `tree` in which each split for which `becomes_leaf` is true is a leaf. The
// predicate is not called for the descendants of such a split. Tree::weight and
// Tree::output_index are not copied.
Tree prune_nodes(const Tree& tree, const std::function<bool(NodeIndex, int depth)>& becomes_leaf);

// Sets Node::right in `nodes`, which are in preorder, given which of them are splits. Returns false
// if they do not form exactly one binary tree.
bool link_children(std::vector<Node>& nodes, const std::vector<bool>& is_split);

}  // namespace dtree
