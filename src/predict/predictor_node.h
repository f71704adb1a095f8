// The three node formats of a compiled ensemble. compiled_ensemble.h defines the terms input, slot,
// ordinal and bin, and says when each format is chosen.
//
// In every format the right child directly follows the left child, and a leaf is its own successor.
// A traversal therefore needs no branch, and may keep advancing a tree that has reached its leaf.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dtree {

// The general format, which compares a 32-bit ordinal and can express any split.
struct PredictorNode {
  static constexpr uint32_t kCategoricalFlag = 1U << 31;

  // In a threshold split, this is the largest ordinal that goes left. In a categorical split, it is
  // the byte offset of the split's bitset. In a leaf, it is INT32_MAX.
  int32_t operand;
  uint32_t slot;        // A categorical split adds kCategoricalFlag to the slot index.
  uint32_t left_child;  // A leaf holds its own index.

  bool is_categorical() const { return (slot & kCategoricalFlag) != 0; }
  uint32_t get_input_index() const { return (slot & ~kCategoricalFlag) / 2; }
};

// A categorical split's `bitset` has a bit for each ordinal, which is set if that category goes
// left. Returns 1 if `ordinal` goes right, and otherwise 0.
inline unsigned get_category_direction(const uint8_t* bitset, size_t ordinal) {
  return ~bitset[ordinal / 8] >> ordinal % 8 & 1U;
}

// BinnedNode and BitmaskNode are the compact formats. They read one byte of `row_bytes`, which
// starts with the row's 128 bins. At least kLeafByteIndexCount more bytes follow: the row's
// SetTable bits if there are any, and otherwise zeros.
//
// A compact leaf can store a 15-bit index into its tree's distinct leaf values: the low 8 bits in
// `threshold_bin`, and the high 7 bits in `byte_index % kLeafByteIndexCount`.
constexpr uint32_t kLeafByteIndexCount = 128;
constexpr uint32_t kMaxLeafValueCount = kLeafByteIndexCount << 8;

template <typename CompactNode>
uint32_t get_leaf_value_index(CompactNode leaf) {
  return leaf.threshold_bin | leaf.byte_index % kLeafByteIndexCount << 8;
}

// A threshold split in 4 bytes. A default-constructed node is a leaf.
struct alignas(4) BinnedNode {
  uint8_t threshold_bin = UINT8_MAX;  // This is the largest bin that goes left.
  uint8_t byte_index = 0;
  uint16_t left_offset = 0;  // The offset is relative to this node, and is 0 in a leaf.

  // The leaf reads one of the zeros after the bins, which exceeds no `threshold_bin`.
  static BinnedNode make_leaf(uint32_t value_index) {
    return {static_cast<uint8_t>(value_index),
            static_cast<uint8_t>(kLeafByteIndexCount + (value_index >> 8)), 0};
  }
  uint32_t get_child_offset(const uint8_t* row_bytes) const {
    return left_offset + static_cast<uint32_t>(row_bytes[byte_index] > threshold_bin);
  }
};

// A threshold split or a categorical split in 8 bytes. A threshold split has the mask 0xFF. A
// categorical split has `threshold_bin` 0 and a mask that selects its SetTable bit. A leaf has the
// mask 0.
struct alignas(8) BitmaskNode {
  uint8_t threshold_bin = UINT8_MAX;
  uint8_t mask = 0;
  uint16_t byte_index = 0;
  uint32_t left_offset = 0;

  static BitmaskNode make_leaf(uint32_t value_index) {
    return {static_cast<uint8_t>(value_index), 0, static_cast<uint16_t>(value_index >> 8), 0};
  }
  uint32_t get_child_offset(const uint8_t* row_bytes) const {
    return left_offset + static_cast<uint32_t>(static_cast<uint8_t>(row_bytes[byte_index] & mask) >
                                               threshold_bin);
  }
};

}  // namespace dtree
