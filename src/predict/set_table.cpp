#include "predict/set_table.h"

#include <algorithm>

#include "common/interrupt.h"

namespace dtree {

SetTable::SetTable(std::span<const uint32_t> ordinal_counts) {
  for (const uint32_t ordinal_count : ordinal_counts) inputs_.push_back({ordinal_count});
}

bool SetTable::try_add_set(const PredictorNode& split) {
  auto& sets = inputs_[split.get_input_index()].set_index_by_operand;
  const bool is_new = sets.try_emplace(split.operand, sets.size()).second;
  if (is_new && sets.size() % 8 == 1) ++row_byte_count_;
  return row_byte_count_ <= kMaxRowByteCount;
}

void SetTable::fill_table(std::span<const uint8_t> category_bitsets) {
  size_t row_byte_offset = 0;
  for (size_t input_index = 0; input_index < inputs_.size(); ++input_index) {
    InputSets& input = inputs_[input_index];
    if (input.set_index_by_operand.empty()) continue;
    const Segment segment{2 * input_index, direction_bits_.size(),
                          (input.set_index_by_operand.size() + 7) / 8};
    segments_.push_back(segment);
    input.row_byte_offset = row_byte_offset;
    row_byte_offset += segment.bytes_per_category;
    direction_bits_.resize(segment.table_offset + input.ordinal_count * segment.bytes_per_category);
    for (const auto& [bitset_offset, set_index] : input.set_index_by_operand) {
      check_for_interrupts();
      for (size_t ordinal = 0; ordinal < input.ordinal_count; ++ordinal) {
        const size_t category_offset = segment.table_offset + ordinal * segment.bytes_per_category;
        direction_bits_[category_offset + set_index / 8] |=
            get_category_direction(&category_bitsets[bitset_offset], ordinal) << set_index % 8;
      }
    }
  }
}

size_t SetTable::get_bit_index(const PredictorNode& split) const {
  const InputSets& input = inputs_[split.get_input_index()];
  return 8 * input.row_byte_offset + input.set_index_by_operand.at(split.operand);
}

void SetTable::copy_row_bits(const int32_t* slots, uint8_t* destination) const {
  for (const Segment& segment : segments_) {
    const size_t offset = segment.table_offset + slots[segment.slot] * segment.bytes_per_category;
    destination = std::copy_n(&direction_bits_[offset], segment.bytes_per_category, destination);
  }
}

}  // namespace dtree
