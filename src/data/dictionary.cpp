#include "data/dictionary.h"

#include <algorithm>

namespace dtree {

uint32_t Dictionary::add(std::string_view text) {
  if (2 * end_offsets_.size() >= slots_.size()) grow_hash_table();
  const uint64_t fingerprint = compute_fingerprint(text);
  Slot& slot = slots_[find_slot_index(text, fingerprint)];
  if (slot.code == kEmptyCode) {
    end_offsets_.reserve(end_offsets_.size() + 1);  // A failure must leave both arrays unchanged.
    texts_.append(text);
    end_offsets_.push_back(texts_.size());
    slot = {fingerprint, size() - 1};
  }
  return slot.code;
}

std::vector<std::string> Dictionary::copy_texts() const {
  std::vector<std::string> texts;
  texts.reserve(size());
  for (uint32_t code = 0; code < size(); ++code) texts.emplace_back((*this)[code]);
  return texts;
}

size_t Dictionary::get_memory_size() const {
  return texts_.capacity_bytes() + end_offsets_.capacity_bytes() + slots_.capacity_bytes();
}

void Dictionary::grow_hash_table() {
  const size_t slot_count = std::max<size_t>(8, 2 * slots_.size());
  GrowableArray<Slot> new_slots(slots_.tracked());
  std::uninitialized_fill_n(new_slots.extend(slot_count), slot_count, Slot());
  const size_t mask = slot_count - 1;
  for (const Slot& slot : std::span(slots_.data(), slots_.size())) {
    if (slot.code == kEmptyCode) continue;
    size_t slot_index = compute_bucket_index(slot.fingerprint) & mask;
    while (new_slots[slot_index].code != kEmptyCode) slot_index = (slot_index + 1) & mask;
    new_slots[slot_index] = slot;
  }
  slots_ = std::move(new_slots);
}

}  // namespace dtree
