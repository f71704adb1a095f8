// Builds a CompiledEnsemble from a Model. compiled_ensemble.h defines the terms. The phases are:
//
//   1. add_inputs lists the features that are split on, and builds their KeyQuantizers.
//   2. add_tree converts each tree to general nodes. The result is already a complete predictor.
//   3. add_top_levels builds the SimdTopLevels, if the ensemble is large enough to benefit.
//   4. If every path ends within the top levels, the leaf values are reordered by frontier id.
//      Otherwise try_add_compact_nodes converts the nodes below them to a compact format, and a
//      forest's leaf values are deduplicated. The general nodes are freed once nothing needs them.
//
// For example, take 100 boosted trees on 20 numeric features with at most 255 thresholds each. At
// depth 6 they need only the top levels, and at depth 7 they continue in BinnedNodes. A categorical
// split below level 6 makes those BitmaskNodes. A 256th threshold on one feature, or a 65th numeric
// feature, has no bin, so the general nodes remain.
#include <map>
#include <numeric>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "predict/compiled_ensemble.h"

namespace dtree {

class CompiledEnsemble::Compiler {
 public:
  Compiler(const Model& model, CompiledEnsemble& ensemble)
      : model_(model),
        ensemble_(ensemble),
        nodes_(ensemble.general_nodes_),
        input_index_by_feature_(model.features.size()),
        expected_visits_(model.features.size()) {}

  void compile() {
    add_inputs();
    const size_t tree_count = model_.trees.size();
    size_t node_count = 0;
    for (const Tree& tree : model_.trees) node_count += tree.nodes.size();
    nodes_.reserve(node_count);
    visit_leaf_values([&](auto& leaf_values) { leaf_values.reserve(node_count); });
    for (const Tree& tree : model_.trees) add_tree(tree);

    // Binning costs time for each input and saves time for each tree. Trees with fewer than 7 nodes
    // would be mostly padding.
    const size_t input_count = ensemble_.inputs_.size();
    if (input_count > 0 && tree_count >= input_count && node_count >= tree_count * 7)
      add_top_levels();

    // traverse_interleaved first removes finished trees after initial_level_count_ levels. That is
    // the mean leaf depth, minus kLevelCount + 1 if the traversal starts below the top levels.
    constexpr double kRoundingOffset = 0.7;  // A fractional part of 0.3 or more rounds up.
    const double mean_depth =
        std::accumulate(expected_visits_.begin(), expected_visits_.end(), 0.0) /
        static_cast<double>(tree_count);
    const size_t skipped_levels = ensemble_.has_top_levels() ? SimdTopLevels::kLevelCount + 1 : 0;
    ensemble_.initial_level_count_ = static_cast<size_t>(
        std::max(0.0, mean_depth + kRoundingOffset - static_cast<double>(skipped_levels)));
  }

 private:
  // This limit applies to the top levels' direction bits, and to the bitsets of a SetTable.
  static constexpr size_t kMaxCategoryTableBytes = size_t{8} << 20;

  bool is_leaf(uint32_t node_index) const { return nodes_[node_index].left_child == node_index; }

  const Input& get_input(const Node& node) const {
    return ensemble_.inputs_[input_index_by_feature_[node.feature]];
  }

  // Calls `visit` with the array that leaf ids index in this model.
  template <typename Visit>
  void visit_leaf_values(Visit visit) {
    if (model_.has_multi_output_leaves()) {
      visit(ensemble_.model_node_indices_);
    } else {
      visit(ensemble_.leaf_outputs_);
    }
  }

  void add_inputs() {
    std::vector<Input>& inputs = ensemble_.inputs_;
    const std::vector<bool> is_used = model_.find_used_features();
    for (uint32_t feature_index = 0; feature_index < is_used.size(); ++feature_index) {
      if (!is_used[feature_index]) continue;
      const Feature& feature = model_.features[feature_index];
      inputs.push_back({.feature_index = feature_index,
                        .is_real = !feature.is_categorical && feature.type == ColumnType::kReal,
                        .missing_left_ordinal = feature.is_categorical ? 0 : INT32_MIN,
                        .quantizer = {}});
    }
    std::stable_partition(inputs.begin(), inputs.end(), std::mem_fn(&Input::is_real));
    for (uint32_t input_index = 0; const Input& input : inputs) {
      input_index_by_feature_[input.feature_index] = input_index++;
      if (input.is_real) ensemble_.real_feature_indices_.push_back(input.feature_index);
    }

    std::vector<std::vector<Threshold>> thresholds_by_feature(is_used.size());
    for (const Tree& tree : model_.trees) {
      for (const Node& node : tree.nodes) {
        if (!node.is_leaf() && !node.is_categorical && needs_quantizer(node))
          thresholds_by_feature[node.feature].push_back(node.threshold());
      }
    }
    for (Input& input : inputs) {
      std::vector<Threshold>& thresholds = thresholds_by_feature[input.feature_index];
      sort_interruptibly(thresholds);
      input.quantizer = {{thresholds.begin(), std::unique(thresholds.begin(), thresholds.end())},
                         model_.features[input.feature_index].type};
    }
  }

  bool needs_quantizer(const Node& split) const {
    return !get_input(split).is_real && split.threshold() != kInfiniteThreshold;
  }

  // The order is depth first, with the heavier child first, so that a typical path touches few
  // cache lines.
  void add_tree(const Tree& tree) {
    const auto root = static_cast<uint32_t>(nodes_.size());
    ensemble_.roots_.push_back(root);
    nodes_.resize(root + tree.nodes.size());
    visit_leaf_values([&](auto& leaf_values) { leaf_values.resize(nodes_.size()); });
    uint32_t next_index = root + 1;
    for (std::vector<std::pair<NodeIndex, uint32_t>> stack{{0, root}}; !stack.empty();) {
      const auto [model_index, index] = stack.back();
      stack.pop_back();
      poll_interrupts(model_index);
      const Node& node = tree.nodes[model_index];
      if (node.is_leaf()) {
        nodes_[index] = {INT32_MAX, 0, index};
        if (model_.has_multi_output_leaves()) {
          ensemble_.model_node_indices_[index] = model_index;
        } else {
          ensemble_.leaf_outputs_[index] = model_.get_leaf_output(tree, model_index);
        }
        continue;
      }
      nodes_[index] = compile_split(tree, node, next_index);
      stack.emplace_back(model_index + 1, next_index++);
      stack.emplace_back(node.right, next_index++);
      if (tree.stats[model_index + 1].weight > tree.stats[node.right].weight)
        std::swap(stack.back(), stack[stack.size() - 2]);
      expected_visits_[node.feature] += tree.stats[model_index].weight / tree.stats[0].weight;
    }
  }

  PredictorNode compile_split(const Tree& tree, const Node& split, uint32_t left_child) {
    const uint32_t slot = 2 * input_index_by_feature_[split.feature];
    if (split.is_categorical)
      return {add_category_bitset(tree, split), slot | PredictorNode::kCategoricalFlag, left_child};
    // An operand must be below INT32_MAX, which is a missing value in the missing-right slot.
    const Key operand = needs_quantizer(split)
                            ? get_input(split).quantizer.quantize_threshold(split.threshold())
                            : std::min<Key>(split.operand, INT32_MAX - 1);
    return {static_cast<int32_t>(operand), slot + (split.missing_left ? 0 : 1), left_child};
  }

  // Returns the offset of the bitset for `split`. Splits that share a CategorySet share a bitset.
  int32_t add_category_bitset(const Tree& tree, const Node& split) {
    const std::span<const uint32_t> codes = tree.category_sets[split.operand];
    std::vector<uint8_t>& bitsets = ensemble_.category_bitsets_;
    const size_t offset = bitsets.size();
    const auto [entry, is_new] = bitset_offsets_.try_emplace(
        {codes.data(), split.feature, bool{split.missing_left}}, static_cast<int32_t>(offset));
    if (!is_new) return entry->second;
    const size_t end = offset + count_ordinals(split.feature) / 8 + 1;
    check_decoded_size(end);
    bitsets.resize(end);
    bitsets[offset] = static_cast<uint8_t>(split.missing_left);
    for (const uint32_t code : codes) {
      const uint32_t ordinal = code + kFirstCategoryOrdinal;
      bitsets[offset + ordinal / 8] |= 1U << ordinal % 8;
    }
    return entry->second;
  }

  uint32_t count_ordinals(size_t feature_index) const {
    return model_.features[feature_index].categories.size() + kFirstCategoryOrdinal;
  }

  // Returns the number of ordinals of each categorical input, and 0 for each other input.
  std::vector<uint32_t> get_ordinal_counts() const {
    std::vector<uint32_t> ordinal_counts;
    for (const Input& input : ensemble_.inputs_)
      ordinal_counts.push_back(input.is_categorical() ? count_ordinals(input.feature_index) : 0);
    return ordinal_counts;
  }

  // Returns get_ordinal_counts(), with 0 for the inputs that are too expensive for the top levels.
  // For each row, merging one input's DirectionBits (see simd_top_levels.h) costs about
  // kMergeCostInVisits node visits per block of trees. With more than kMaxUnfilteredInputCount
  // categorical inputs, those that save fewer visits than that are excluded. The inputs
  // with the most categories are also excluded, as far as kMaxCategoryTableBytes requires.
  std::vector<uint32_t> select_top_level_categories() const {
    constexpr double kMergeCostInVisits = 3;
    constexpr ptrdiff_t kMaxUnfilteredInputCount = 24;
    const size_t block_count = SimdTopLevels::get_block_count(model_.trees.size());
    std::vector<uint32_t> ordinal_counts = get_ordinal_counts();
    const bool has_many_categorical_inputs =
        std::ranges::count_if(ensemble_.inputs_, &Input::is_categorical) > kMaxUnfilteredInputCount;
    std::vector<size_t> inputs_by_size(ordinal_counts.size());
    std::iota(inputs_by_size.begin(), inputs_by_size.end(), 0);
    std::ranges::stable_sort(inputs_by_size, {}, [&](size_t i) { return ordinal_counts[i]; });
    for (size_t table_bytes = 0; const size_t i : inputs_by_size) {
      if (has_many_categorical_inputs && expected_visits_[ensemble_.inputs_[i].feature_index] <
                                             kMergeCostInVisits * static_cast<double>(block_count))
        ordinal_counts[i] = 0;
      table_bytes += ordinal_counts[i] * block_count * sizeof(SimdTopLevels::DirectionBits);
      if (table_bytes > kMaxCategoryTableBytes) ordinal_counts[i] = 0;
    }
    return ordinal_counts;
  }

  void add_top_levels() {
    std::vector<uint32_t>& frontier_nodes = ensemble_.frontier_nodes_;
    ThresholdBinMapper& bin_mapper = ensemble_.bin_mapper_;
    bin_mapper = ThresholdBinMapper(ensemble_.inputs_.size());
    const std::vector<uint32_t> ordinal_counts = select_top_level_categories();
    const std::vector<SimdTopLevels::PaddedTree> padded_trees =
        SimdTopLevels::pad_trees(nodes_, ensemble_.roots_, [&](const PredictorNode& split) {
          return split.is_categorical() ? ordinal_counts[split.get_input_index()] > 0
                                        : bin_mapper.try_add_threshold(split);
        });
    for (const SimdTopLevels::PaddedTree& tree : padded_trees) {
      frontier_nodes.insert(frontier_nodes.end(), tree.begin() + SimdTopLevels::kFrontierSize,
                            tree.end());
    }
    const bool frontier_has_only_leaves =
        std::ranges::all_of(frontier_nodes, [&](uint32_t index) { return is_leaf(index); });
    // This adds thresholds, which changes the bins, so it must precede building the top levels.
    ensemble_.node_format_ = frontier_has_only_leaves ? NodeFormat::kNone : try_add_compact_nodes();
    ensemble_.top_levels_.emplace(nodes_, padded_trees, bin_mapper, ordinal_counts,
                                  ensemble_.category_bitsets_);
    if (ensemble_.node_format_ == NodeFormat::kGeneral) return;

    if (frontier_has_only_leaves) {
      visit_leaf_values([&](auto& leaf_values) { reorder_by_frontier_id(leaf_values); });
      frontier_nodes = std::vector<uint32_t>();
    } else if (model_.traits().averages_trees) {
      visit_leaf_values([&](auto& leaf_values) { deduplicate_leaf_values(leaf_values); });
    }
    nodes_ = UntrackedVector<PredictorNode>();
    ensemble_.category_bitsets_ = std::vector<uint8_t>();
  }

  template <typename Value>
  void reorder_by_frontier_id(UntrackedVector<Value>& leaf_values) const {
    UntrackedVector<Value> reordered(ensemble_.frontier_nodes_.size());
    std::ranges::transform(ensemble_.frontier_nodes_, reordered.begin(),
                           [&](uint32_t node_index) { return leaf_values[node_index]; });
    leaf_values = std::move(reordered);
  }

  // The leaves of a forest's tree mostly repeat a few values, such as 0 and 1. Storing each value
  // once for each tree keeps the values in the CPU cache. After a hash collision, a value may be
  // stored twice, which is harmless. A compact leaf stores an index into its tree's distinct
  // values, which limits each tree to kMaxLeafValueCount leaves.
  template <typename Value>
  void deduplicate_leaf_values(UntrackedVector<Value>& leaf_values) const {
    const auto has_too_many_leaves = [](const Tree& tree) {
      return tree.leaf_count() > kMaxLeafValueCount;
    };
    if (std::ranges::any_of(model_.trees, has_too_many_leaves)) return;
    UntrackedVector<Value> distinct_values;
    std::vector<uint32_t> leaf_id_by_hash(4096);
    for (uint32_t index = 0; const Tree& tree : model_.trees) {
      check_for_interrupts();
      const uint32_t first_leaf_id = ensemble_.first_leaf_ids_.emplace_back(distinct_values.size());
      for (const size_t end = index + tree.nodes.size(); index < end; ++index) {
        if (!is_leaf(index)) continue;
        const std::string_view value_bytes = as_bytes(leaf_values[index]);
        uint32_t& leaf_id = leaf_id_by_hash[compute_hash(value_bytes) % leaf_id_by_hash.size()];
        if (leaf_id < first_leaf_id || leaf_id == distinct_values.size() ||
            as_bytes(distinct_values[leaf_id]) != value_bytes) {
          leaf_id = distinct_values.size();
          distinct_values.push_back(leaf_values[index]);
        }
        if (ensemble_.node_format_ == NodeFormat::kBinned) {
          ensemble_.binned_nodes_[index] = BinnedNode::make_leaf(leaf_id - first_leaf_id);
        } else {
          ensemble_.bitmask_nodes_[index] = BitmaskNode::make_leaf(leaf_id - first_leaf_id);
        }
      }
    }
    leaf_values = UntrackedVector<Value>(distinct_values.begin(), distinct_values.end());
  }

  // Calls `visit(node_index)` for each split at or below the frontier. Stops and returns false as
  // soon as `visit` does. One pass suffices, because a child has a higher index than its parent.
  template <typename Visit>
  bool visit_remaining_splits(Visit visit) const {
    std::vector<bool> is_reachable(nodes_.size());
    for (const uint32_t index : ensemble_.frontier_nodes_) is_reachable[index] = true;
    for (uint32_t index = 0; index < nodes_.size(); ++index) {
      poll_interrupts(index);
      if (!is_reachable[index] || is_leaf(index)) continue;
      if (!visit(index)) return false;
      const uint32_t left_child = nodes_[index].left_child;
      is_reachable[left_child] = is_reachable[left_child + 1] = true;
    }
    return true;
  }

  // Converts the splits that the top levels do not cover to a compact format, and returns that
  // format. Returns kGeneral if some split fits neither in the bin mapper nor in a SetTable.
  NodeFormat try_add_compact_nodes() {
    ThresholdBinMapper& bin_mapper = ensemble_.bin_mapper_;
    SetTable set_table(get_ordinal_counts());
    bool fits_binned_nodes = true;
    const auto try_add_split = [&](uint32_t index) {
      const PredictorNode& split = nodes_[index];
      fits_binned_nodes &= !split.is_categorical() && split.left_child - index <= UINT16_MAX;
      if (!split.is_categorical()) return bin_mapper.try_add_threshold(split);
      return ensemble_.category_bitsets_.size() <= kMaxCategoryTableBytes &&
             set_table.try_add_set(split);
    };
    if (!visit_remaining_splits(try_add_split)) return NodeFormat::kGeneral;

    set_table.fill_table(ensemble_.category_bitsets_);
    if (fits_binned_nodes) {
      ensemble_.binned_nodes_.resize(nodes_.size());
    } else {
      ensemble_.bitmask_nodes_.resize(nodes_.size());
    }
    visit_remaining_splits([&](uint32_t index) {
      const PredictorNode& split = nodes_[index];
      const uint32_t left_offset = split.left_child - index;
      if (split.is_categorical()) {
        const size_t bit = 8 * ThresholdBinMapper::kBinArraySize + set_table.get_bit_index(split);
        ensemble_.bitmask_nodes_[index] = {0, static_cast<uint8_t>(1U << bit % 8),
                                           static_cast<uint16_t>(bit / 8), left_offset};
        return true;
      }
      const uint8_t threshold_bin = bin_mapper.find_threshold_bin(split);
      const uint8_t byte_index = ThresholdBinMapper::get_bin_array_index(split.slot);
      if (fits_binned_nodes) {
        ensemble_.binned_nodes_[index] = {threshold_bin, byte_index,
                                          static_cast<uint16_t>(left_offset)};
      } else {
        ensemble_.bitmask_nodes_[index] = {threshold_bin, UINT8_MAX, byte_index, left_offset};
      }
      return true;
    });
    set_table.release_build_state();
    ensemble_.set_table_ = std::move(set_table);
    return fits_binned_nodes ? NodeFormat::kBinned : NodeFormat::kBitmask;
  }

  const Model& model_;
  CompiledEnsemble& ensemble_;
  UntrackedVector<PredictorNode>& nodes_;
  std::vector<uint32_t> input_index_by_feature_;
  // For each feature, this is the number of splits on it that an average training row visits.
  std::vector<double> expected_visits_;
  // The key is the address of the category codes, the feature index and `missing_left`.
  std::map<std::tuple<const uint32_t*, uint16_t, bool>, int32_t> bitset_offsets_;
};

CompiledEnsemble::CompiledEnsemble(const Model& model) { Compiler(model, *this).compile(); }

}  // namespace dtree
