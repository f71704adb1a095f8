// The statistics of a leaf are computed from its rows, and those of a split node from its children.
//
// The impurities use the same functions as model/node_stats, which completes an ensemble's trees.
// The means and class probabilities do not: that pass has only the children's stored values to
// interpolate, while this one carries their sums upwards, which rounds differently.
#include "learner/exact/tree_builder.h"

#include <algorithm>
#include <cmath>

#include "model/criterion.h"

namespace dtree::exact {
namespace {

// Sums get_term(row) in 128-bit fixed point, so that the result does not depend on the row order.
// The resolution is about 2^-62 of the largest term.
template <typename GetTerm>
double sum_in_fixed_point(std::span<const RowIndex> row_indices, GetTerm get_term) {
  if (row_indices.size() == 1) return get_term(row_indices[0]);
  double max_abs_term = 0;
  for (const RowIndex row : row_indices)
    max_abs_term = std::max(max_abs_term, std::abs(get_term(row)));
  constexpr double kFixedOne = 0x1p62;
  const double scale = compute_unit_scale(max_abs_term);
  Int128 sum = 0;
  for (const RowIndex row : row_indices) {
    sum += static_cast<int64_t>(get_term(row) * scale * kFixedOne);
  }
  return static_cast<double>(sum) / kFixedOne / scale;
}

class RegressionSummarizer {
 public:
  struct Summary {
    double weighted_target_sum;
    double min_target;
    double max_target;
  };

  explicit RegressionSummarizer(const TrainingSet& set) : set_(set) {}

  Summary summarize_leaf(std::span<const RowIndex> row_indices, NodeStats& stats) const {
    const auto get_weighted_target = [&](RowIndex row) {
      return set_.get_weight(row) * set_.targets[row];
    };
    Summary summary{sum_in_fixed_point(row_indices, get_weighted_target), HUGE_VAL, -HUGE_VAL};
    for (const RowIndex row : row_indices) {
      summary.min_target = std::min(summary.min_target, set_.targets[row]);
      summary.max_target = std::max(summary.max_target, set_.targets[row]);
    }
    stats.weight = compute_total_weight(set_, row_indices);
    stats.value = compute_mean(summary, stats.weight);
    const auto get_squared_error = [&](RowIndex row) {
      const double deviation = set_.targets[row] - stats.value;
      return set_.get_weight(row) * deviation * deviation;
    };
    stats.impurity = sum_in_fixed_point(row_indices, get_squared_error) / stats.weight;
    return summary;
  }

  static Summary merge_children(const Summary& left, const Summary& right,
                                const NodeStats& left_stats, const NodeStats& right_stats,
                                NodeStats& stats) {
    const Summary summary{left.weighted_target_sum + right.weighted_target_sum,
                          std::min(left.min_target, right.min_target),
                          std::max(left.max_target, right.max_target)};
    stats.weight = left_stats.weight + right_stats.weight;
    stats.value = compute_mean(summary, stats.weight);
    stats.impurity = compute_pooled_variance(left_stats, right_stats);
    return summary;
  }

 private:
  // The clamp makes the mean of equal targets exactly their value.
  static double compute_mean(const Summary& summary, double weight) {
    return std::clamp(summary.weighted_target_sum / weight, summary.min_target, summary.max_target);
  }

  const TrainingSet& set_;
};

class ClassificationSummarizer {
 public:
  struct ClassWeight {
    uint32_t label;
    double weight;
  };
  // The classes that occur in a node, in label order.
  using Summary = std::vector<ClassWeight>;

  ClassificationSummarizer(const TrainingSet& set, Criterion criterion)
      : set_(set), criterion_(criterion), rows_by_label_(set.class_count) {}

  Summary summarize_leaf(std::span<const RowIndex> row_indices, NodeStats& stats) {
    Summary summary;
    for (const RowIndex row : row_indices) {
      TrackedVector<RowIndex>& class_rows = rows_by_label_[set_.labels[row]];
      if (class_rows.empty()) summary.push_back({set_.labels[row], 0});
      class_rows.push_back(row);
    }
    std::ranges::sort(summary, {}, &ClassWeight::label);
    for (auto& [label, weight] : summary) {
      weight = compute_total_weight(set_, rows_by_label_[label]);
      rows_by_label_[label].clear();
    }
    record_node(summary, stats);
    return summary;
  }

  Summary merge_children(const Summary& left, const Summary& right, const NodeStats& /*left_stats*/,
                         const NodeStats& /*right_stats*/, NodeStats& stats) {
    Summary summary(left.size() + right.size());
    std::ranges::merge(left, right, summary.begin(), {}, &ClassWeight::label, &ClassWeight::label);
    size_t last_index = 0;
    for (size_t i = 1; i < summary.size(); ++i) {
      if (summary[i].label == summary[last_index].label) {
        summary[last_index].weight += summary[i].weight;
      } else {
        summary[++last_index] = summary[i];
      }
    }
    summary.resize(last_index + 1);
    record_node(summary, stats);
    return summary;
  }

  JaggedArray<ClassProbability> get_preorder_probabilities() const {
    return reversed_probabilities_.reversed();
  }

 private:
  void record_node(const Summary& summary, NodeStats& stats) {
    weights_.clear();
    for (const auto& [label, weight] : summary) {
      weights_.push_back(weight);
      stats.weight += weight;
    }
    stats.impurity = compute_class_impurity(criterion_, weights_);
    probabilities_.clear();
    for (const auto& [label, weight] : summary) {
      probabilities_.push_back({label, weight / stats.weight});
    }
    reversed_probabilities_.push_back(probabilities_);
  }

  const TrainingSet& set_;
  const Criterion criterion_;
  JaggedArray<ClassProbability> reversed_probabilities_;  // One list per node, in reverse preorder.
  // These buffers are reused between nodes.
  std::vector<TrackedVector<RowIndex>> rows_by_label_;
  std::vector<double> weights_;
  std::vector<ClassProbability> probabilities_;
};

TrackedVector<const TreeNode*> list_in_preorder(const TreeNode& root) {
  TrackedVector<const TreeNode*> nodes;
  for (std::vector<const TreeNode*> stack{&root}; !stack.empty();) {
    const TreeNode* node = stack.back();
    stack.pop_back();
    nodes.push_back(node);
    if (node->left != nullptr) stack.insert(stack.end(), {node->right, node->left});
  }
  return nodes;
}

template <typename Summarizer>
void fill_node_stats(Summarizer& summarizer, const TrackedVector<const TreeNode*>& nodes,
                     const DataPartition& partition, ThreadPool& thread_pool, Tree& tree) {
  // In reverse preorder, a node's left child is on top of the stack, and its right child is next.
  std::vector<typename Summarizer::Summary> stack;
  for (size_t i = nodes.size(); i-- > 0;) {
    thread_pool.check_for_interrupts();
    NodeStats& stats = tree.stats[i];
    stats.sample_count = nodes[i]->range.size();
    if (tree.nodes[i].is_leaf()) {
      stack.push_back(summarizer.summarize_leaf(partition.get_row_indices(nodes[i]->range), stats));
      continue;
    }
    const auto left = std::move(stack.back());
    stack.pop_back();
    stack.back() = summarizer.merge_children(left, stack.back(), tree.stats[i + 1],
                                             tree.stats[tree.nodes[i].right], stats);
  }
}

}  // namespace

double compute_total_weight(const TrainingSet& set, std::span<const RowIndex> row_indices) {
  if (!set.is_weighted()) return static_cast<double>(row_indices.size());
  return sum_in_fixed_point(row_indices, [&](RowIndex row) { return set.weights[row]; });
}

Tree build_tree(const TrainingSet& set, const DataPartition& partition, const TreeNode& root,
                Criterion criterion, ThreadPool& thread_pool) {
  const TrackedVector<const TreeNode*> nodes = list_in_preorder(root);
  Tree tree;
  tree.nodes.reserve(nodes.size());
  tree.stats.resize(nodes.size());
  std::vector<bool> is_split;
  for (const TreeNode* grown_node : nodes) {
    Node& node = tree.nodes.emplace_back(grown_node->split);
    is_split.push_back(grown_node->left != nullptr);
    if (!node.is_categorical) continue;
    const TrackedVector<uint32_t>& categories = grown_node->left_categories;
    node.operand =
        tree.category_sets.add(make_category_set({categories.begin(), categories.end()}));
  }
  link_children(tree.nodes, is_split);

  if (set.class_count == 0) {
    RegressionSummarizer summarizer(set);
    fill_node_stats(summarizer, nodes, partition, thread_pool, tree);
  } else {
    ClassificationSummarizer summarizer(set, criterion);
    fill_node_stats(summarizer, nodes, partition, thread_pool, tree);
    tree.probabilities = summarizer.get_preorder_probabilities();
  }
  return tree;
}

}  // namespace dtree::exact
