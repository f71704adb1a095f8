#include "io/packed_trees.h"

#include <optional>
#include <unordered_map>

#include "common/byte_io.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "io/stored_generated.h"
#include "model/node_stats.h"
#include "model/validate.h"

namespace dtree {
namespace {

// A varint is an unsigned LEB128 integer: 7 bits per byte, with the high bit set on all but the
// last.
constexpr size_t kMaxVarintBytes = 10;

class TreePacker {
 public:
  explicit TreePacker(const Model& model) : model_(model) {}

  UntrackedVector<uint8_t> pack() && {
    for (const Tree& tree : model_.trees) {
      write_varint(tree.output_index);
      write_compact_double(tree.weight, 1);
      write_varint(tree.nodes.size());
      const bool has_split_stats = model_.has_split_stats(tree);
      for (size_t node_index = 0, leaf_count = 0; node_index < tree.nodes.size(); ++node_index) {
        poll_interrupts(node_index);
        const Node& node = tree.nodes[node_index];
        write_varint(encode_node_flags(node));
        if (!node.is_leaf()) {
          write_split(tree, node);
          continue;
        }
        write_leaf(tree.stats[node_index]);
        if (model_.has_node_probabilities())
          write_probabilities(tree.probabilities[has_split_stats ? node_index : leaf_count++],
                              tree.stats[node_index]);
      }
      check_model_size(written_bytes_);
    }
    bytes_.resize(written_bytes_);
    return std::move(bytes_);
  }

 private:
  // Returns the write position, with enough space after it for one varint or double.
  uint8_t* reserve_bytes() {
    if (written_bytes_ + kMaxVarintBytes > bytes_.size()) grow_buffer();
    return bytes_.data() + written_bytes_;
  }

  [[gnu::noinline]] void grow_buffer() { bytes_.resize(2 * written_bytes_ + 4096); }

  void write_varint(uint64_t value) {
    uint8_t* output = reserve_bytes();
    size_t last_index = 0;
    for (; value >= 0x80; value >>= 7) output[last_index++] = static_cast<uint8_t>(value | 0x80);
    output[last_index] = static_cast<uint8_t>(value);
    written_bytes_ += last_index + 1;
  }

  // Writes the varint n + 1 if `value` is exactly n / `denominator` for an integer 0 <= n < 2^52,
  // and otherwise 0 followed by the 8 bytes of `value`. Most weights are integers, and most
  // probabilities are an integer divided by the leaf's weight.
  void write_compact_double(double value, double denominator) {
    const double scaled = value * denominator + 0.5;
    const auto numerator = scaled >= 0 && scaled < 0x1p52 ? static_cast<int64_t>(scaled) : 0;
    if (static_cast<double>(numerator) / denominator == value) return write_varint(numerator + 1);
    write_varint(0);
    store(reserve_bytes(), value);
    written_bytes_ += sizeof(value);
  }

  void write_split(const Tree& tree, const Node& node) {
    write_varint(node.feature);
    if (!node.is_categorical) {
      // Zigzag encoding keeps keys of small magnitude short, whatever their sign.
      return write_varint(static_cast<uint64_t>(node.operand) << 1 ^ (node.operand >> 63));
    }
    // Boosting repeats the same large sets, so only the first split on a set writes a 0 and the
    // codes. Later splits write the set's ID.
    const std::span<const uint32_t> codes = tree.category_sets[node.operand];
    size_t& set_id = set_ids_by_address_[codes.data()];
    if (set_id > 0) return write_varint(set_id);
    const size_t previous_set_count = set_contents_.size();
    set_id =
        1 + set_contents_.add({reinterpret_cast<const char*>(codes.data()), codes.size_bytes()});
    if (set_id <= previous_set_count) return write_varint(set_id);
    write_varint(0);
    write_varint(codes.size());
    // Each code is stored as the number of codes skipped since the previous one.
    for (uint32_t next_code = 0; const uint32_t code : codes)
      write_varint(code - std::exchange(next_code, code + 1));
  }

  void write_leaf(const NodeStats& stats) {
    write_varint(stats.sample_count);
    write_compact_double(stats.weight, 1);
    if (model_.has_node_probabilities()) return;
    write_compact_double(stats.value, 1);
    if (model_.traits().averages_trees) write_compact_double(stats.impurity, 1);
  }

  void write_probabilities(std::span<const ClassProbability> probabilities,
                           const NodeStats& stats) {
    write_varint(probabilities.size());
    for (const auto [label, probability] : probabilities) {
      write_varint(label);
      write_compact_double(probability, stats.weight);
    }
  }

  const Model& model_;
  UntrackedVector<uint8_t> bytes_;
  size_t written_bytes_ = 0;
  // These identify the category sets written so far. IDs start at 1. The lookup by address avoids
  // hashing the contents of a shared set again.
  std::unordered_map<const uint32_t*, size_t> set_ids_by_address_;
  Dictionary set_contents_;
};

class TreeUnpacker {
 public:
  TreeUnpacker(std::string_view bytes, const Model& model) : remaining_(bytes), model_(model) {}

  bool is_finished() const { return remaining_.empty(); }

  Tree read_tree(size_t tree_index) {
    tree_index_ = tree_index;
    node_index_.reset();
    Tree tree;
    tree.output_index = static_cast<uint32_t>(read_bounded_varint("output index", kMaxClasses - 1));
    tree.weight = read_compact_double(1);
    // Every node takes at least 3 bytes, which bounds the allocation by the size of the input.
    const size_t node_count = read_bounded_varint("node count", remaining_.size() / 3);
    check_decoded_size(node_count * (sizeof(Node) + sizeof(NodeStats)));
    tree.nodes.resize(node_count);
    tree.stats.resize(node_count);
    std::vector<bool> is_split(node_count);
    for (size_t i = 0; i < node_count; ++i) {
      poll_interrupts(i);
      node_index_ = i;
      const auto flags = static_cast<uint8_t>(read_bounded_varint("flags", stored::NodeFlag_ANY));
      is_split[i] = flags != 0;
      if (flags == 0) {
        read_leaf(tree, tree.stats[i]);
      } else {
        decode_split_flags(flags, tree_index, i, tree.nodes[i]);
        read_split(tree, tree.nodes[i]);
      }
    }
    if (!link_children(tree.nodes, is_split)) {
      throw_invalid_model("the {} nodes of tree {} do not form a binary tree in preorder",
                          node_count, tree_index);
    }
    compute_node_stats(model_, tree);
    return tree;
  }

 private:
  std::string format_location() const {
    return node_index_ ? fmt::format("tree {}, node {}", tree_index_, *node_index_)
                       : fmt::format("tree {}", tree_index_);
  }

  [[noreturn, gnu::noinline]] void throw_truncated() const {
    throw_invalid_model("the packed trees are truncated in {}", format_location());
  }

  [[noreturn, gnu::noinline]] void throw_out_of_range(const char* field_name, uint64_t value,
                                                      uint64_t max_value) const {
    throw_invalid_model("{} has {} {}, expected at most {}", format_location(), field_name, value,
                        max_value);
  }

  uint64_t read_varint() {
    uint64_t value = 0;
    size_t size = 0;
    for (bool has_more = true; has_more; ++size) {
      if (size >= remaining_.size()) throw_truncated();
      const auto byte = static_cast<uint8_t>(remaining_[size]);
      if (size == kMaxVarintBytes - 1 && byte > 1) throw_out_of_range("last varint byte", byte, 1);
      value |= uint64_t{byte & 0x7FU} << 7 * size;
      has_more = byte >= 0x80;
    }
    remaining_.remove_prefix(size);
    return value;
  }

  uint64_t read_bounded_varint(const char* field_name, uint64_t max_value) {
    const uint64_t value = read_varint();
    if (value > max_value) throw_out_of_range(field_name, value, max_value);
    return value;
  }

  // This is the inverse of TreePacker::write_compact_double.
  double read_compact_double(double denominator) {
    const uint64_t prefix = read_varint();
    if (prefix > 0) return static_cast<double>(prefix - 1) / denominator;
    if (remaining_.size() < sizeof(double)) throw_truncated();
    const auto value = load<double>(remaining_.data());
    remaining_.remove_prefix(sizeof(double));
    return value;
  }

  void read_split(Tree& tree, Node& node) {
    node.feature = static_cast<uint16_t>(read_bounded_varint("feature index", kMaxFeatures - 1));
    if (!node.is_categorical) {
      const uint64_t zigzag = read_varint();
      node.operand = static_cast<Key>(zigzag >> 1 ^ -(zigzag & 1));
      return;
    }
    size_t set_id = read_bounded_varint("category set ID", category_sets_.size());
    if (set_id == 0) {
      category_sets_.push_back(read_category_set());
      set_id = category_sets_.size();
    }
    node.operand = tree.category_sets.add(category_sets_[set_id - 1]);
  }

  CategorySet read_category_set() {
    std::vector<uint32_t> codes(read_bounded_varint("category count", remaining_.size()));
    uint32_t next_code = 0;
    for (uint32_t& code : codes) {
      const uint32_t max_gap = INT32_MAX - std::min<uint32_t>(next_code, INT32_MAX);
      code = next_code + static_cast<uint32_t>(read_bounded_varint("category code gap", max_gap));
      next_code = code + 1;
    }
    return make_category_set(std::move(codes));
  }

  void read_leaf(Tree& tree, NodeStats& stats) {
    stats.sample_count = static_cast<uint32_t>(read_bounded_varint("sample count", kMaxRows));
    stats.weight = read_compact_double(1);
    if (!model_.has_node_probabilities()) {
      stats.value = read_compact_double(1);
      if (model_.traits().averages_trees) stats.impurity = read_compact_double(1);
      return;
    }
    leaf_probabilities_.resize(read_bounded_varint("label count", kMaxClasses));
    for (ClassProbability& entry : leaf_probabilities_) {
      entry.label = static_cast<uint32_t>(read_bounded_varint("label index", kMaxClasses - 1));
      entry.probability = read_compact_double(stats.weight);
    }
    tree.probabilities.push_back(leaf_probabilities_);
    check_decoded_size(tree.probabilities.item_count() * sizeof(ClassProbability));
  }

  std::string_view remaining_;
  const Model& model_;
  std::vector<CategorySet> category_sets_;  // The set with ID i is at index i - 1.
  std::vector<ClassProbability> leaf_probabilities_;
  // These locate the read position in error messages.
  size_t tree_index_ = 0;
  std::optional<size_t> node_index_;
};

}  // namespace

UntrackedVector<uint8_t> pack_trees(const Model& model) { return TreePacker(model).pack(); }

void unpack_trees(std::string_view bytes, Model& model) {
  size_t decoded_bytes = 0;
  for (TreeUnpacker unpacker(bytes, model); !unpacker.is_finished();) {
    if (model.trees.size() >= kMaxTrees) {
      throw_invalid_model("the number of trees exceeds the limit of {}", kMaxTrees);
    }
    model.trees.push_back(unpacker.read_tree(model.trees.size()));
    decoded_bytes += model.trees.back().get_memory_size();
    check_decoded_size(decoded_bytes);
  }
}

uint8_t encode_node_flags(const Node& node) {
  if (node.is_leaf()) return 0;
  return stored::NodeFlag_Split | (node.is_categorical ? stored::NodeFlag_ByCategory : 0) |
         (node.adds_half ? stored::NodeFlag_PlusHalf : 0) |
         (node.missing_left ? stored::NodeFlag_MissingLeft : 0);
}

void decode_split_flags(uint8_t flags, size_t tree_index, size_t node_index, Node& node) {
  if ((flags & stored::NodeFlag_Split) == 0 || flags > stored::NodeFlag_ANY) {
    throw_invalid_model("tree {}, node {} has flags {}, expected 0 or an odd number up to {}",
                        tree_index, node_index, flags, int{stored::NodeFlag_ANY});
  }
  node.is_categorical = (flags & stored::NodeFlag_ByCategory) != 0;
  node.adds_half = (flags & stored::NodeFlag_PlusHalf) != 0;
  node.missing_left = (flags & stored::NodeFlag_MissingLeft) != 0;
}

}  // namespace dtree
