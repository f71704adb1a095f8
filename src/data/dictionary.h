// A set of distinct strings, each identified by a code: its index in insertion order.
//
// The strings are concatenated in one array. An open-addressing hash table with linear probing maps
// the fingerprint of a string to its code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/byte_io.h"
#include "common/growable_array.h"
#include "common/hash.h"

namespace dtree {

class Dictionary {
 public:
  // A model's dictionaries are untracked, so that the memory limit never affects prediction.
  Dictionary() : Dictionary(Tracked::kNo) {}
  explicit Dictionary(Tracked tracked) : texts_(tracked), end_offsets_(tracked), slots_(tracked) {}

  uint32_t size() const { return static_cast<uint32_t>(end_offsets_.size()); }

  std::string_view operator[](uint32_t code) const {
    const size_t begin = code == 0 ? 0 : end_offsets_[code - 1];
    return {texts_.data() + begin, end_offsets_[code] - begin};
  }

  std::optional<uint32_t> find(std::string_view text) const {
    if (slots_.empty()) return std::nullopt;
    const Slot& slot = slots_[find_slot_index(text, compute_fingerprint(text))];
    return slot.code == kEmptyCode ? std::nullopt : std::optional(slot.code);
  }

  // Returns the code of `text`, and adds it first if it is not present.
  uint32_t add(std::string_view text);

  std::vector<std::string> copy_texts() const;
  size_t get_memory_size() const;

 private:
  static constexpr uint32_t kEmptyCode = UINT32_MAX;
  static constexpr size_t kMaxInlineBytes = 7;

  struct [[gnu::packed, gnu::aligned(4)]] Slot {
    uint64_t fingerprint = 0;
    uint32_t code = kEmptyCode;
  };

  // A text of up to kMaxInlineBytes is packed into its fingerprint, with its length in the top
  // byte, so equal fingerprints imply equal texts. A longer text gets a hash with the top bit set.
  static uint64_t compute_fingerprint(std::string_view text) {
    const size_t size = text.size();
    if (size > kMaxInlineBytes) return compute_hash(text) | uint64_t{1} << 63;
    const auto get_byte = [&](size_t i) { return uint64_t{static_cast<uint8_t>(text[i])}; };
    if (size == 0) return 0;
    if (size < 4)
      return get_byte(0) | get_byte(size / 2) << 8 | get_byte(size - 1) << 16 | size << 56;
    return load<uint32_t>(text.data()) | get_byte(size - 3) << 32 | get_byte(size - 2) << 40 |
           get_byte(size - 1) << 48 | size << 56;
  }

  // Mixes the bits of `fingerprint`. The caller masks the result to get the first slot to probe.
  static size_t compute_bucket_index(uint64_t fingerprint) {
    const auto product = static_cast<__uint128_t>(fingerprint) * 0x9E3779B97F4A7C15;
    return (static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product)) *
               0xD6E8FEB86659FD93 >>
           32;
  }

  // Returns the index of the slot that holds `text`, or of the empty slot where it belongs.
  size_t find_slot_index(std::string_view text, uint64_t fingerprint) const {
    const size_t mask = slots_.size() - 1;
    for (size_t slot_index = compute_bucket_index(fingerprint) & mask;;
         slot_index = (slot_index + 1) & mask) {
      const Slot& slot = slots_[slot_index];
      if (slot.code == kEmptyCode ||
          (slot.fingerprint == fingerprint &&
           (text.size() <= kMaxInlineBytes || (*this)[slot.code] == text))) {
        return slot_index;
      }
    }
  }

  void grow_hash_table();

  GrowableArray<char> texts_;
  GrowableArray<size_t> end_offsets_;  // Item i is the end of text i in texts_.
  GrowableArray<Slot> slots_;          // The size is a power of two, and at most half are in use.
};

}  // namespace dtree
