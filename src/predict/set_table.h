// The category sets of an ensemble, transposed so that a BitmaskNode can test one bit at a fixed
// position. A set holds the categories that go left at a split.
//
// For each category, the table has one bit for each set on that category's input, which is 1 if the
// category goes right. Before the traversal, a row copies the bits of its own categories into one
// array. For example, if an input has the sets {a, b} and {b, c}, then the categories a, b, c and d
// have the bits (0, 1), (0, 0), (1, 0) and (1, 1).
//
// To build a table, call try_add_set for every split and then fill_table. Then get_bit_index may be
// called until release_build_state.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "predict/predictor_node.h"

namespace dtree {

class SetTable {
 public:
  static constexpr size_t kMaxRowByteCount = 32 << 10;

  // `ordinal_counts` has the number of ordinals of each categorical input, and 0 for other inputs.
  explicit SetTable(std::span<const uint32_t> ordinal_counts = {});

  // Registers the set of a categorical `split`. Returns false if a row would then have to copy more
  // than kMaxRowByteCount bytes.
  bool try_add_set(const PredictorNode& split);
  // The operands of the registered splits are offsets into `category_bitsets`.
  void fill_table(std::span<const uint8_t> category_bitsets);
  // Returns the index of the bit for `split` in the output of copy_row_bits.
  size_t get_bit_index(const PredictorNode& split) const;
  void release_build_state() { inputs_ = std::vector<InputSets>(); }

  // Writes row_byte_count() bytes to `destination`.
  void copy_row_bits(const int32_t* slots, uint8_t* destination) const;
  size_t row_byte_count() const { return row_byte_count_; }
  size_t get_memory_size() const { return direction_bits_.size(); }

 private:
  struct InputSets {
    size_t ordinal_count = 0;
    std::unordered_map<int32_t, uint32_t> set_index_by_operand{};
    size_t row_byte_offset = 0;
  };
  // The part of direction_bits_ that belongs to one input.
  struct Segment {
    size_t slot;
    size_t table_offset;
    size_t bytes_per_category;
  };

  std::vector<InputSets> inputs_;
  size_t row_byte_count_ = 0;
  std::vector<Segment> segments_;
  std::vector<uint8_t> direction_bits_;
};

}  // namespace dtree
