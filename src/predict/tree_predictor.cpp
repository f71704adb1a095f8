#include "predict/tree_predictor.h"

#include "common/interrupt.h"

namespace dtree {

// The order is breadth first, so that the top levels, which every row visits, share few cache
// lines. model_node_indices_ serves as the queue. nodes_ is assigned last, so that an interrupt
// leaves the tree uncompiled.
void TreePredictor::compile_tree(const FindRawField& find_raw_field) {
  const Tree& tree = model_.trees[0];
  std::vector<CompiledNode> nodes;
  nodes.reserve(tree.nodes.size());
  operands_.resize(tree.nodes.size());
  model_node_indices_.assign(1, 0);
  for (size_t index = 0; index < model_node_indices_.size(); ++index) {
    poll_interrupts(index);
    const NodeIndex model_index = model_node_indices_[index];
    const Node& model_node = tree.nodes[model_index];
    if (model_node.is_leaf()) {
      operands_[index] = model_index;
      nodes.push_back({0, static_cast<uint16_t>(get_leaf_label(model_index)), kGeneric});
      continue;
    }
    const auto [node, operand] = compile_split(model_node, find_raw_field);
    operands_[index] = operand;
    nodes.emplace_back(node).left_child = static_cast<uint32_t>(model_node_indices_.size());
    model_node_indices_.insert(model_node_indices_.end(), {model_index + 1, model_node.right});
  }
  nodes_ = std::move(nodes);
}

std::pair<TreePredictor::CompiledNode, uint64_t> TreePredictor::compile_split(
    const Node& node, const FindRawField& find_raw_field) const {
  const Feature& feature = model_.features[node.feature];
  if (node.is_categorical && feature.categories.size() <= kMaxBitsetCategoryCount) {
    auto bitset = static_cast<uint64_t>(node.missing_left);
    for (const uint32_t code : model_.trees[0].category_sets[node.operand])
      bitset |= uint64_t{1} << (code + kFirstCategoryBit);
    return {{0, node.feature, kCategoryBitset}, bitset};
  }
  // An interval does not fit in a field, and an invalid key has no bit pattern in the field's type.
  const std::optional<uint32_t> field_index = find_raw_field(node.feature);
  if (!field_index || feature.type == ColumnType::kInterval ||
      !is_valid_key(feature.type, node.operand))
    return {{0, 0, kGeneric}, 0};
  const auto make_split = [&](NodeKind kind, uint64_t threshold_bits) {
    return std::pair(CompiledNode{0, static_cast<uint16_t>(*field_index * sizeof(RawField)), kind},
                     kFieldEncodings[kind].encode(threshold_bits));
  };
  const bool is_negative = node.operand < 0;
  switch (feature.type) {
    case ColumnType::kReal:
      return make_split(is_negative ? kNegativeReal : kReal,
                        std::bit_cast<uint32_t>(decode_real_key(node.operand)));
    case ColumnType::kDouble:
      return make_split(is_negative ? kNegativeDouble : kDouble,
                        std::bit_cast<uint64_t>(decode_double_key(node.operand)));
    case ColumnType::kSmallInt: return make_split(kInt16, node.operand);
    default: return make_split(has_32_bit_keys(feature.type) ? kInt32 : kInt64, node.operand);
  }
}

uint32_t TreePredictor::get_leaf_label(NodeIndex leaf) const {
  return model_.is_classifier() ? model_.get_node_label(model_.trees[0], leaf) : 0;
}

}  // namespace dtree
