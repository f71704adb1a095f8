// Finds a row's leaf in a single tree by comparing the row's fields as they arrive, without
// converting them to keys.
//
// The tree is compiled for one mapping from features to fields. A compiled node holds the byte
// offset of its field, and its threshold in the bit pattern of that field's type. Compiling takes
// time proportional to the tree's size, so the first rows traverse the model's Tree instead.
//
// All numeric types share one unsigned 64-bit comparison. The bits are shifted left to the top of
// the word, which also discards any padding, and then XORed with a mask:
//
//   - For an integer, or for a float with a threshold >= 0, the mask flips the sign bit. The
//     smallints -1 and 5 become 0x7FFF... and 0x8005.... Negative floats end up in reverse order,
//     but all of them are below the threshold.
//   - For a float with a threshold < 0, the mask flips every bit. Negative floats are then in
//     order, and all other floats are above the threshold.
//
// NULL, NaN, categories, intervals and fields that need a conversion take a slower path through the
// row reader.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "model/model.h"
#include "predict/decision_path.h"

namespace dtree {

// An integer, or the IEEE 754 representation of a float, in the low-order end of `bits`. The row
// reader may expose an array of another type with this layout, such as PostgreSQL's NullableDatum.
struct [[gnu::may_alias]] RawField {
  uint64_t bits;
  bool is_null;
};

// A row reader that exposes its fields. find_raw_field(feature_index) returns the index of the
// field that holds the feature in exactly the feature's type, or nullopt if a conversion is needed.
// That mapping must be the same for all rows that one TreePredictor receives.
template <typename RowReader>
concept HasRawFields = requires(const RowReader& row, size_t feature_index) {
  { row.get_raw_fields() } -> std::same_as<const RawField*>;
  { row.find_raw_field(feature_index) } -> std::same_as<std::optional<uint32_t>>;
};

class TreePredictor {
 public:
  // A field's byte offset must fit in 16 bits.
  static constexpr size_t kMaxFieldCount = UINT16_MAX / sizeof(RawField);

  struct Leaf {
    NodeIndex node_index;
    uint32_t label;  // This is 0 for a regressor.
  };

  // `model` must be a single tree, and must outlive the predictor.
  explicit TreePredictor(const Model& model) : model_(model) {}

  // Returns the size in bytes of `tree` once it is compiled.
  static size_t estimate_memory_size(const Tree& tree) {
    return tree.nodes.size() * (sizeof(CompiledNode) + sizeof(uint64_t) + sizeof(NodeIndex));
  }

  bool is_compiled() const { return !nodes_.empty(); }

  template <typename RowReader>
  Leaf predict(RowReader& row) {
    if constexpr (HasRawFields<RowReader>) {
      if (is_compiled()) [[likely]]
        return traverse_compiled_nodes(row);
    }
    return traverse_model_tree(row);
  }

 private:
  using FindRawField = std::function<std::optional<uint32_t>(size_t feature_index)>;

  // The kinds before kCategoryBitset compare a raw field, and index kFieldEncodings.
  enum NodeKind : uint8_t {
    kInt16,
    kInt32,
    kInt64,
    kReal,
    kNegativeReal,
    kDouble,
    kNegativeDouble,
    kCategoryBitset,
    kGeneric,  // Tree::goes_left evaluates the split.
  };

  // Each node's load depends on the previous one, so address arithmetic is kept minimal: a node has
  // 8 bytes, and refers to its field by byte offset. The meaning of `argument` and of the node's
  // element of operands_ depends on the node:
  //
  //   node              argument                  operand
  //   raw field split   the field's byte offset   the largest encoded value that goes left
  //   kCategoryBitset   the feature index         a bit for each category that goes left
  //   leaf              the predicted label       the leaf's index in the model's Tree
  struct CompiledNode {
    uint32_t left_child;  // The right child follows it. A leaf has 0.
    uint16_t argument;
    NodeKind kind;
  };

  struct FieldEncoding {
    uint64_t shift;
    uint64_t xor_mask;
    // This is the value that infinity has in is_not_nan, or UINT64_MAX for an integer.
    uint64_t max_magnitude;

    uint64_t encode(uint64_t bits) const { return bits << shift ^ xor_mask; }
    // Doubling discards the sign bit.
    bool is_not_nan(uint64_t bits) const { return (bits << shift) * 2 + 1 <= max_magnitude; }
  };

  static constexpr uint64_t kSignBit = uint64_t{1} << 63;
  static constexpr uint64_t kMaxRealMagnitude =
      (uint64_t{std::bit_cast<uint32_t>(HUGE_VALF)} << 33) + 1;
  static constexpr uint64_t kMaxDoubleMagnitude = std::bit_cast<uint64_t>(HUGE_VAL) * 2 + 1;
  static constexpr std::array<FieldEncoding, kCategoryBitset> kFieldEncodings{{
      {48, kSignBit, UINT64_MAX},
      {32, kSignBit, UINT64_MAX},
      {0, kSignBit, UINT64_MAX},
      {32, kSignBit, kMaxRealMagnitude},
      {32, UINT64_MAX, kMaxRealMagnitude},
      {0, kSignBit, kMaxDoubleMagnitude},
      {0, UINT64_MAX, kMaxDoubleMagnitude},
  }};

  // In a bitset, bit 0 is a missing value and bit 1 is kOtherCategory.
  static constexpr Key kFirstCategoryBit = 2;
  static constexpr size_t kMaxBitsetCategoryCount = 61;

  // This function and goes_left are not inlined, which keeps the compiled traversal small.
  template <typename RowReader>
  [[gnu::noinline]] Leaf traverse_model_tree(RowReader& row) {
    const Tree& tree = model_.trees[0];
    if constexpr (HasRawFields<RowReader>) {
      // Compiling waits until enough rows have arrived to amortize its cost.
      if (++uncompiled_row_count_ > 16 + tree.nodes.size() / 4)
        compile_tree([&](size_t feature_index) { return row.find_raw_field(feature_index); });
    }
    const NodeIndex leaf = find_leaf(tree, row);
    return {leaf, get_leaf_label(leaf)};
  }

  template <typename RowReader>
  Leaf traverse_compiled_nodes(RowReader& row) const {
    const auto* field_bytes = reinterpret_cast<const char*>(row.get_raw_fields());
    const CompiledNode* nodes = nodes_.data();
    const uint64_t* operands = operands_.data();
    size_t index = 0;
    while (nodes[index].left_child != 0) {
      const size_t left_child = nodes[index].left_child;
      // The grandchildren are adjacent, so one prefetch in each array usually covers them.
      __builtin_prefetch(&nodes[nodes[left_child].left_child + 1]);
      __builtin_prefetch(&operands[nodes[left_child].left_child + 1]);
      if (nodes[index].kind < kCategoryBitset) [[likely]] {
        const FieldEncoding& encoding = kFieldEncodings[nodes[index].kind];
        const auto& field = *reinterpret_cast<const RawField*>(field_bytes + nodes[index].argument);
        if (!field.is_null && encoding.is_not_nan(field.bits)) [[likely]] {
          index = left_child + static_cast<size_t>(operands[index] < encoding.encode(field.bits));
          continue;
        }
      }
      index = left_child + static_cast<size_t>(!goes_left(index, row));
    }
    return {static_cast<NodeIndex>(operands[index]), nodes[index].argument};
  }

  // Evaluates the compiled split at `index` through the row reader.
  template <typename RowReader>
  [[gnu::noinline]] bool goes_left(size_t index, RowReader& row) const {
    if (const CompiledNode& node = nodes_[index]; node.kind == kCategoryBitset) {
      const FeatureValue value = row(node.argument);
      return (operands_[index] >> (value.is_missing ? 0 : value.key + kFirstCategoryBit) & 1) != 0;
    }
    const Tree& tree = model_.trees[0];
    const Node& model_node = tree.nodes[model_node_indices_[index]];
    return tree.goes_left(model_node, row(model_node.feature));
  }

  void compile_tree(const FindRawField& find_raw_field);
  // Returns the node, without its `left_child`, and its operand.
  std::pair<CompiledNode, uint64_t> compile_split(const Node& node,
                                                  const FindRawField& find_raw_field) const;
  uint32_t get_leaf_label(NodeIndex leaf) const;

  // These three arrays are parallel.
  std::vector<CompiledNode> nodes_;
  std::vector<uint64_t> operands_;
  std::vector<NodeIndex> model_node_indices_;
  const Model& model_;
  size_t uncompiled_row_count_ = 0;
};

}  // namespace dtree
