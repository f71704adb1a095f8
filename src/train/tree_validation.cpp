#include "train/tree_validation.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "learner/data_partition.h"
#include "metrics/loss.h"
#include "model/prune.h"

namespace dtree {

TreeValidator::TreeValidator(const TrainingSet& set, TrackedVector<RowIndex> row_indices,
                             Metric metric, ThreadPool& thread_pool)
    : set_(set),
      validation_set_(set, std::move(row_indices), metric),
      metric_(metric),
      thread_pool_(thread_pool) {}

// Routes node by node instead of row by row, so that each inner loop applies a single split.
void TreeValidator::route_rows(const Tree& full_tree) {
  full_tree_ = &full_tree;
  full_tree_leaves_.resize(validation_set_.size());
  TrackedVector<uint32_t> all_indices(validation_set_.size());
  TrackedVector<uint32_t> right_indices(validation_set_.size());
  std::iota(all_indices.begin(), all_indices.end(), 0);
  for (std::vector<std::pair<NodeIndex, std::span<uint32_t>>> stack{{0, all_indices}};
       !stack.empty();) {
    const auto [node_index, validation_indices] = stack.back();
    stack.pop_back();
    const Node& node = full_tree.nodes[node_index];
    if (node.is_leaf()) {
      for (const uint32_t validation_index : validation_indices)
        full_tree_leaves_[validation_index] = node_index;
      continue;
    }
    if (validation_indices.size() > 256) thread_pool_.check_for_interrupts();
    const size_t left_count = partition_rows(node, validation_indices, right_indices.data());
    std::copy_n(right_indices.data(), validation_indices.size() - left_count,
                validation_indices.data() + left_count);
    if (left_count < validation_indices.size())
      stack.emplace_back(node.right, validation_indices.subspan(left_count));
    if (left_count > 0) stack.emplace_back(node_index + 1, validation_indices.first(left_count));
  }
}

size_t TreeValidator::partition_rows(const Node& node, std::span<uint32_t> validation_indices,
                                     uint32_t* right_indices) const {
  const UsedFeature& feature = set_.features[set_.used_feature_indices[node.feature]];
  if (!node.is_categorical || feature.group_count > kMaxBins) {
    return stable_partition_indices(validation_indices, right_indices, [&](uint32_t i) {
      const RowIndex row = validation_set_.get_row_index(i);
      return full_tree_->goes_left(node, set_.get_value(row, node.feature));
    });
  }
  std::array<bool, kMaxBins + 1> group_goes_left{};
  for (const uint32_t group : full_tree_->category_sets[node.operand])
    group_goes_left[group] = true;
  group_goes_left[feature.group_count] = node.missing_left;
  return stable_partition_indices(validation_indices, right_indices, [&](uint32_t i) {
    return group_goes_left[set_.get_category_group(feature, validation_set_.get_row_index(i))];
  });
}

void TreeValidator::group_rows_by_leaf(const Tree& tree) {
  // Map each node of the full tree to the same node of `tree`, or to the leaf that replaced it.
  TrackedVector<NodeIndex> node_map(full_tree_->nodes.size(), 0);
  for (NodeIndex i = 0; i < node_map.size(); ++i) {
    if (full_tree_->nodes[i].is_leaf()) continue;
    const Node& node = tree.nodes[node_map[i]];
    node_map[i + 1] = node.is_leaf() ? node_map[i] : node_map[i] + 1;
    node_map[full_tree_->nodes[i].right] = node.is_leaf() ? node_map[i] : node.right;
  }

  // Sort the rows by leaf with a counting sort. Afterwards, `offsets` holds the end of each leaf.
  const size_t row_count = validation_set_.size();
  TrackedVector<NodeIndex> leaves(row_count);
  TrackedVector<uint32_t> offsets(tree.nodes.size(), 0);
  for (size_t i = 0; i < row_count; ++i) {
    leaves[i] = node_map[full_tree_leaves_[i]];
    ++offsets[leaves[i]];
  }
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0U);
  targets_.resize(row_count);
  for (size_t i = 0; i < row_count; ++i) {
    const RowIndex row = validation_set_.get_row_index(i);
    targets_[offsets[leaves[i]]++] = {set_.class_count > 0 ? set_.labels[row] : set_.targets[row],
                                      validation_set_.get_weight(i)};
  }

  // Merge consecutive equal targets within a leaf. If the rows are ordered by class, at most one
  // element per class remains.
  node_begins_.resize(tree.nodes.size());
  node_ends_.resize(tree.nodes.size());
  uint32_t merged_count = 0;
  for (uint32_t i = 0, node_index = 0; node_index < tree.nodes.size(); ++node_index) {
    node_begins_[node_index] = merged_count;
    for (; i < offsets[node_index]; ++i) {
      if (merged_count > node_begins_[node_index] &&
          targets_[merged_count - 1].target == targets_[i].target) {
        targets_[merged_count - 1].weight += targets_[i].weight;
      } else {
        targets_[merged_count++] = targets_[i];
      }
    }
    node_ends_[node_index] = merged_count;
  }
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    if (!tree.nodes[i].is_leaf()) node_ends_[i] = node_ends_[tree.nodes[i].right];
  }
}

std::vector<double> TreeValidator::compute_scores(const Tree& tree,
                                                  std::span<const double> collapse_alphas,
                                                  std::span<const double> alphas) const {
  const bool is_additive = metric_ != Metric::kRocAuc;
  // This caches the loss of each node as a leaf. It is negative until it has been computed.
  TrackedVector<double> node_losses(tree.nodes.size(), -1);
  std::vector<double> scores;
  std::vector<NodeIndex> stack;
  std::vector<LabeledPrediction> predictions;
  for (const double alpha : alphas) {
    thread_pool_.check_for_interrupts();
    double mean_loss = 0;
    predictions.clear();
    for (stack.push_back(0); !stack.empty();) {
      const NodeIndex node_index = stack.back();
      stack.pop_back();
      if (get_node_targets(node_index).empty()) continue;
      if (!tree.nodes[node_index].is_leaf() &&
          (alpha == 0 || !is_collapsed(collapse_alphas[node_index], alpha))) {
        stack.push_back(tree.nodes[node_index].right);
        stack.push_back(node_index + 1);
      } else if (is_additive) {
        double& node_loss = node_losses[node_index];
        if (node_loss < 0) node_loss = compute_node_loss(tree, node_index);
        mean_loss += node_loss;
      } else {
        for (const auto& [label, weight] : get_node_targets(node_index)) {
          predictions.push_back(
              {tree.probabilities[node_index], static_cast<uint32_t>(label), weight});
        }
      }
    }
    scores.push_back(is_additive ? validation_set_.convert_mean_loss_to_score(mean_loss)
                                 : compute_roc_auc(predictions, set_.class_count));
  }
  return scores;
}

double TreeValidator::compute_node_loss(const Tree& tree, NodeIndex node_index) const {
  double loss = 0;
  if (set_.class_count == 0) {
    for (const auto& [target, weight] : get_node_targets(node_index)) {
      loss += weight * compute_regression_loss(metric_, tree.stats[node_index].value, target);
    }
    return loss;
  }
  const std::span<const ClassProbability> probabilities = tree.probabilities[node_index];
  const ClassLoss class_loss(metric_, probabilities, argmax_class(probabilities), set_.class_count);
  for (const auto& [label, weight] : get_node_targets(node_index)) {
    loss += weight * class_loss(static_cast<uint32_t>(label));
  }
  return loss;
}

}  // namespace dtree
