#include "learner/histogram/tree_converter.h"

namespace dtree {

Tree TreeConverter::build_tree(const ModelTreePartition& stored,
                               TrackedVector<uint32_t>& partition_node_indices) {
  Tree tree;
  tree.nodes.reserve(stored.nodes().size());
  tree.stats.resize(stored.nodes().size());
  partition_node_indices.clear();
  std::vector<bool> is_split;
  for (std::vector<uint32_t> stack{0}; !stack.empty();) {
    const ModelTreePartition::StoredNode& node = stored.nodes()[stack.back()];
    partition_node_indices.push_back(stack.back());
    stack.pop_back();
    is_split.push_back(!node.is_leaf());
    if (node.is_leaf()) {
      tree.nodes.emplace_back();
      continue;
    }
    tree.nodes.push_back(convert_split(stored.get_split(node), tree.category_sets));
    stack.push_back(node.left_child + 1);
    stack.push_back(node.left_child);
  }
  link_children(tree.nodes, is_split);
  return tree;
}

Node TreeConverter::convert_split(const SplitInfo& split, CategorySets& category_sets) {
  const BinnedFeature& column = features_.get_column(split.column_index);
  const UsedFeature& feature = features_.dataset().training_set.features[column.feature_index];
  Node node;
  node.feature = feature.model_feature_index;
  node.is_categorical = feature.is_categorical();
  if (!node.is_categorical) {
    // A split after the last bin separates the missing values from all others.
    const Threshold threshold = split.threshold_bin < column.thresholds.size()
                                    ? column.thresholds[split.threshold_bin]
                                    : kInfiniteThreshold;
    node.operand = threshold.key;
    node.adds_half = threshold.adds_half;
    node.missing_left = split.left_bins.contains(column.missing_bin());
    return node;
  }

  const bool is_encoded = column.kind == BinnedFeature::Kind::kTargetEncoded;
  const auto is_left_group = [&](uint32_t group) {
    return split.left_bins.contains(is_encoded ? column.group_to_bin[group] : group);
  };
  node.missing_left = is_left_group(feature.group_count);
  const std::lock_guard lock(cache_mutex_);
  CategorySet& category_set = category_set_cache_[{split.column_index, split.left_bins}];
  if (!category_set) {
    std::vector<uint32_t> left_categories;
    for (uint32_t group = 0; group < feature.frequent_category_count; ++group) {
      if (is_left_group(group)) left_categories.push_back(group);
    }
    category_set = make_category_set(std::move(left_categories));
  }
  node.operand = category_sets.add(category_set);
  return node;
}

}  // namespace dtree
