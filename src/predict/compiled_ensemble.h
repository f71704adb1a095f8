// An ensemble compiled for fast prediction: small nodes, no data-dependent branches, and many trees
// traversed at once. ensemble_compiler.cpp builds it.
//
// Terms:
//   input     A feature that some tree splits on. Inputs of type real (float4) come first.
//   ordinal   A value as an int32. The key of a real is used directly, and KeyQuantizer maps the
//             other ordered types. For a category, 0 is missing, 1 is kOtherCategory, and the
//             category with code c is c + 2.
//   slot      An element of a row's array of ordinals. Input i has the missing-left slot 2i and the
//             missing-right slot 2i + 1. They are equal unless the value is missing, when they are
//             INT32_MIN (0 for a category) and INT32_MAX. A threshold split reads the slot of its
//             missing direction, so it needs no test for missing values.
//   bin       An ordinal narrowed to one byte by ThresholdBinMapper.
//   frontier  The nodes at which the SIMD traversal of the top levels ends. A frontier id numbers
//             them across all trees; see simd_top_levels.h.
//   leaf id   An index into the leaf values, which are leaf_outputs_ or model_node_indices_. It is
//             a frontier id with NodeFormat::kNone, an index of a distinct value if leaves are
//             deduplicated, and otherwise the index of the leaf's node.
//
// A row is scored in these phases:
//   1. load_row fills the slots.
//   2. If the model has SimdTopLevels, the ordinals become bins, and the top six levels of all
//      trees are traversed with vector instructions.
//   3. The remaining levels are traversed in one of the formats of predictor_node.h.
//   4. The leaf outputs are summed in tree order, in groups of kTreesPerSumGroup trees.
//
// For example, if the integer input 0 has the ordinal 14 and input 1 is missing, the slots are
// {14, 14, INT32_MIN, INT32_MAX}. A node {operand 20, slot 0, left_child 5} leads to node 5. A node
// {operand 20, slot 3, left_child 5}, which sends missing values right, leads to node 6.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/memory.h"
#include "model/model.h"
#include "predict/quantizer.h"
#include "predict/set_table.h"
#include "predict/simd_top_levels.h"

namespace dtree {

class CompiledEnsemble {
 public:
  // The format of the nodes below the SIMD top levels. The compiler takes the first that applies.
  // Without top levels, the format is always kGeneral.
  enum class NodeFormat : uint8_t {
    kNone,     // Every path reaches its leaf within the top levels.
    kBinned,   // Every remaining split has a bin, and a left child within 65,535 nodes.
    kBitmask,  // Every remaining split has a bin or fits in the SetTable.
    kGeneral,
  };

  // The buffers that scoring one row writes to.
  struct RowState {
    explicit RowState(const CompiledEnsemble& ensemble);

    std::vector<uint8_t> row_bytes;  // predictor_node.h describes the content.
    std::vector<float> reals;        // This receives the output of read_reals.
    std::vector<int32_t> slots;
    std::vector<uint32_t> leaf_ids;  // There is one for each tree.
  };

  explicit CompiledEnsemble(const Model& model);

  NodeFormat node_format() const { return node_format_; }
  bool has_top_levels() const { return top_levels_.has_value(); }
  bool has_deduplicated_leaves() const { return !first_leaf_ids_.empty(); }
  size_t get_memory_size() const;

  // Fills `row.slots` from `get_value(feature_index)`. If `get_value` has a member
  // `read_reals(feature_indices, floats)`, the inputs of type real are read with that in one call,
  // with NaN for a missing value.
  template <typename GetValue>
  void load_row(GetValue&& get_value, RowState& row) const {
    float* reals = row.reals.data();
    int32_t* slots = row.slots.data();
    std::span<const Input> remaining_inputs = inputs_;
    if constexpr (requires { get_value.read_reals(real_feature_indices_, reals); }) {
      get_value.read_reals(real_feature_indices_, reals);
      fill_real_slots(reals, slots);
      remaining_inputs = remaining_inputs.subspan(real_feature_indices_.size());
      slots += 2 * real_feature_indices_.size();
    }
    for (const Input& input : remaining_inputs) {
      const FeatureValue value = get_value(input.feature_index);
      const int32_t ordinal = input.compute_ordinal(value);
      *slots++ = value.is_missing ? input.missing_left_ordinal : ordinal;
      *slots++ = value.is_missing ? INT32_MAX : ordinal;
    }
  }

  // Fills `row.leaf_ids` for the loaded row.
  void find_leaves(RowState& row) const;
  // Returns the sum over all trees for the loaded row. The model must have one output.
  double sum_leaf_outputs(RowState& row) const;

  // This is valid if the model has no multi-output leaves.
  double get_leaf_output(uint32_t leaf_id) const { return leaf_outputs_[leaf_id]; }
  // This is valid if the model has multi-output leaves.
  NodeIndex get_model_node_index(uint32_t leaf_id) const { return model_node_indices_[leaf_id]; }

 private:
  static constexpr uint32_t kFirstCategoryOrdinal = 2;

  struct Input {
    uint32_t feature_index = 0;
    bool is_real = false;
    int32_t missing_left_ordinal = INT32_MIN;
    KeyQuantizer quantizer;

    bool is_categorical() const { return missing_left_ordinal == 0; }
    int32_t compute_ordinal(FeatureValue value) const {
      if (is_real) return static_cast<int32_t>(value.key);
      return is_categorical() ? static_cast<int32_t>(value.key + kFirstCategoryOrdinal)
                              : quantizer.quantize_value(value);
    }
  };

  class Compiler;

  void fill_real_slots(const float* reals, int32_t* slots) const;

  // Each of these takes a start node for each tree in `node_indices`, and replaces it with the leaf
  // that the row reaches.
  template <bool kHasCategories>
  void traverse_general_nodes(const int32_t* slots, uint32_t* node_indices) const;
  template <typename CompactNode>
  void traverse_compact_nodes(const CompactNode* nodes, const uint8_t* row_bytes,
                              uint32_t* node_indices) const;
  template <typename GetChild, typename IsSplit>
  void traverse_interleaved(uint32_t* node_indices, GetChild get_child, IsSplit is_split) const;

  std::vector<Input> inputs_;
  std::vector<uint32_t> real_feature_indices_;
  std::vector<uint32_t> roots_;

  ThresholdBinMapper bin_mapper_{0};
  std::optional<SimdTopLevels> top_levels_;
  std::vector<uint32_t> frontier_nodes_;  // This maps a frontier id to a node index.

  // Only the array of node_format_ is populated. A node has the same index in every format.
  NodeFormat node_format_ = NodeFormat::kGeneral;
  UntrackedVector<PredictorNode> general_nodes_;
  UntrackedVector<BinnedNode> binned_nodes_;
  UntrackedVector<BitmaskNode> bitmask_nodes_;
  std::vector<uint8_t> category_bitsets_;  // General nodes refer to these.
  SetTable set_table_;                     // Bitmask nodes refer to this.
  // This many levels are traversed before the first test for trees that have reached a leaf.
  size_t initial_level_count_ = 0;

  // This has one element per tree if leaves are deduplicated, and is otherwise empty. A leaf id is
  // then the tree's element plus the leaf's value index.
  std::vector<uint32_t> first_leaf_ids_;
  // Only one of these two is populated.
  UntrackedVector<double> leaf_outputs_;
  UntrackedVector<NodeIndex> model_node_indices_;
};

}  // namespace dtree
