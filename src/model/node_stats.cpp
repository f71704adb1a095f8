#include "model/node_stats.h"

#include "common/interrupt.h"
#include "common/limits.h"
#include "model/criterion.h"

namespace dtree {
namespace {

NodeStats combine_child_stats(const NodeStats& left, const NodeStats& right) {
  const double weight = left.weight + right.weight;
  return {left.sample_count + right.sample_count, weight, compute_pooled_variance(left, right),
          right.value + left.weight / weight * (left.value - right.value)};
}

// Sets `result` to the weighted mean of two distributions. All three are sorted by label.
void combine_child_probabilities(std::span<const ClassProbability> left,
                                 std::span<const ClassProbability> right, double left_fraction,
                                 std::vector<ClassProbability>& result) {
  result.clear();
  for (auto a = left.begin(), b = right.begin(); a != left.end() || b != right.end();) {
    const uint32_t label =
        std::min(a != left.end() ? a->label : UINT32_MAX, b != right.end() ? b->label : UINT32_MAX);
    const double left_probability = a != left.end() && a->label == label ? (a++)->probability : 0;
    const double right_probability = b != right.end() && b->label == label ? (b++)->probability : 0;
    result.push_back(
        {label, right_probability + left_fraction * (left_probability - right_probability)});
  }
}

// Expands the probabilities from one list per leaf to one per node, and sets every node's impurity.
// The weights of all nodes must be known.
void compute_class_stats(Criterion criterion, Tree& tree) {
  // Children are visited first, so the list of node i is appended at `last_index` - i.
  const size_t last_index = tree.nodes.size() - 1;
  JaggedArray<ClassProbability> reversed_lists;
  std::vector<ClassProbability> combined;
  std::vector<double> class_weights;
  for (size_t i = tree.nodes.size(), remaining_leaf_count = tree.probabilities.size(); i-- > 0;) {
    if (tree.nodes[i].is_leaf()) {
      reversed_lists.push_back(tree.probabilities[--remaining_leaf_count]);
    } else {
      combine_child_probabilities(reversed_lists[last_index - (i + 1)],
                                  reversed_lists[last_index - tree.nodes[i].right],
                                  tree.stats[i + 1].weight / tree.stats[i].weight, combined);
      reversed_lists.push_back(combined);
    }
    if (i % 1024 == 0) check_for_interrupts();
    check_decoded_size(reversed_lists.item_count() * sizeof(ClassProbability));
    class_weights.clear();
    for (const ClassProbability& entry : reversed_lists[last_index - i])
      class_weights.push_back(entry.probability);
    tree.stats[i].impurity = compute_class_impurity(criterion, class_weights);
  }
  tree.probabilities = reversed_lists.reversed();
}

}  // namespace

void compute_node_stats(const Model& model, Tree& tree) {
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    if (tree.nodes[i].is_leaf()) continue;
    tree.stats[i] = combine_child_stats(tree.stats[i + 1], tree.stats[tree.nodes[i].right]);
  }
  if (model.has_node_probabilities()) compute_class_stats(model.criterion, tree);
  tree.has_derived_stats = true;
}

}  // namespace dtree
