#include "model/shrinkage.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/interrupt.h"

namespace dtree {

void apply_shrinkage(Tree& tree, double smoothing_row_count) {
  const std::vector<NodeIndex> parents = tree.compute_parents();
  const std::vector<NodeStats> raw_stats = tree.stats;
  const JaggedArray<ClassProbability> raw_probabilities = std::exchange(tree.probabilities, {});
  if (raw_probabilities.size() > 0) tree.probabilities.push_back(raw_probabilities[0]);
  std::vector<ClassProbability> smoothed;
  for (NodeIndex node_index = 1; node_index < tree.nodes.size(); ++node_index) {
    if (node_index % 1024 == 0) check_for_interrupts();
    const NodeIndex parent = parents[node_index];
    const double effective_row_count = std::sqrt(
        static_cast<double>(raw_stats[parent].sample_count) * raw_stats[node_index].sample_count);
    const double factor = effective_row_count / (effective_row_count + smoothing_row_count);
    tree.stats[node_index].value =
        tree.stats[parent].value + factor * (raw_stats[node_index].value - raw_stats[parent].value);
    if (raw_probabilities.size() == 0) continue;

    // The root lists every label that occurs in the tree, and so does each smoothed node.
    smoothed.assign(tree.probabilities[parent].begin(), tree.probabilities[parent].end());
    for (auto& [label, probability] : smoothed) {
      const double difference = find_probability(raw_probabilities[node_index], label) -
                                find_probability(raw_probabilities[parent], label);
      probability = std::clamp(probability + factor * difference, 0.0, 1.0);
    }
    tree.probabilities.push_back(smoothed);
  }
}

}  // namespace dtree
