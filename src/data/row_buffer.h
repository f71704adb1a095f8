// The rows that an aggregate has collected, in one row-major array of fixed-size rows.
//
// The rows that reach a deep node are far apart, and row-major order keeps each row's values within
// a few cache lines. Every 32 fields are preceded by a 32-bit mask, in which a set bit marks a
// missing value. Fields are not padded. For example, a row of an integer, a bigint and a text is:
//
//   offset 0: missing mask   4: 32-bit key   8: 64-bit key   16: dictionary code   (20 bytes)
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "common/byte_io.h"
#include "common/memory.h"
#include "data/dictionary.h"
#include "data/key.h"

namespace dtree {

using RowIndex = uint32_t;

enum class FieldKind : uint8_t {
  kKey32,
  kKey64,
  kCode,  // The field holds the 32-bit code of a text in the field's dictionary.
};

// The location of one column within a row. Offsets are in bytes from the start of the row.
struct Field {
  FieldKind kind;
  uint32_t index;  // This is the index in RowLayout::fields.
  uint32_t offset;
  uint32_t missing_mask_offset;

  bool is_missing(const char* row) const {
    return (load<uint32_t>(row + missing_mask_offset) >> index % 32 & 1) != 0;
  }
  // For a kCode field, the key is the code.
  Key get_key(const char* row) const {
    return kind == FieldKind::kKey64 ? load<int64_t>(row + offset) : load<int32_t>(row + offset);
  }

  void set_missing(char* row) const {
    store(row + missing_mask_offset, load<uint32_t>(row + missing_mask_offset) | 1U << index % 32);
    set_key(row, 0);
  }
  void set_key(char* row, Key key) const {
    if (kind == FieldKind::kKey64) {
      store(row + offset, key);
    } else {
      store(row + offset, static_cast<int32_t>(key));
    }
  }
};

// Reads one field in a hot loop, with its width and nullability fixed at compile time.
template <typename StoredKey, bool kMayBeMissing>
struct FieldReader {
  using Stored = StoredKey;

  Field field;

  bool is_missing(const char* row) const { return kMayBeMissing && field.is_missing(row); }
  Stored get_key(const char* row) const { return load<Stored>(row + field.offset); }
};

// Calls `visit` with the FieldReader instantiation that matches `field` and `may_be_missing`.
template <typename Visitor>
void dispatch_field_reader(const Field& field, bool may_be_missing, Visitor visit) {
  if (field.kind == FieldKind::kKey64) {
    may_be_missing ? visit(FieldReader<int64_t, true>{field})
                   : visit(FieldReader<int64_t, false>{field});
  } else {
    may_be_missing ? visit(FieldReader<int32_t, true>{field})
                   : visit(FieldReader<int32_t, false>{field});
  }
}

struct RowLayout {
  Field add_field(FieldKind kind);

  std::vector<Field> fields;
  std::vector<uint32_t> missing_mask_offsets;
  uint32_t row_bytes = 0;
};

class RowBuffer {
 public:
  // `layout` must outlive the buffer.
  explicit RowBuffer(const RowLayout& layout);
  RowBuffer(const RowBuffer&) = delete;
  RowBuffer& operator=(const RowBuffer&) = delete;
  ~RowBuffer();

  size_t size() const { return size_; }
  size_t row_bytes() const { return row_bytes_; }
  const char* row(size_t row_index) const { return rows_ + row_index * row_bytes_; }
  const Dictionary& dictionary(const Field& field) const { return *dictionaries_[field.index]; }

  // Appends a row and returns it. The caller must call set_key or set_missing for every field.
  char* append() {
    if (size_ == capacity_) reserve(size_ + 1);
    char* row = rows_ + size_++ * row_bytes_;
    for (const uint32_t offset : layout_.missing_mask_offsets) store<uint32_t>(row + offset, 0);
    return row;
  }

  // Returns the code of `text` in the dictionary of `field`, and adds it if necessary.
  uint32_t intern_text(const Field& field, std::string_view text) {
    Dictionary& dictionary = *dictionaries_[field.index];
    const std::optional<uint32_t> code = dictionary.find(text);
    return code ? *code : dictionary.add(text);
  }

  // Serializes the rows, followed by the dictionaries.
  void write(ByteWriter& writer) const;
  // Appends the serialized rows of a buffer with the same layout, and translates their codes.
  void append(ByteReader& reader);

 private:
  void reserve(size_t row_count);

  const RowLayout& layout_;
  const size_t row_bytes_;
  char* rows_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t block_bytes_ = 0;
  // This is indexed by Field::index. An entry is null unless the field's kind is kCode.
  TrackedVector<std::unique_ptr<Dictionary>> dictionaries_;
  // This covers the Dictionary objects themselves. Their contents are tracked blocks.
  MemoryReservation dictionary_reservation_;
};

}  // namespace dtree
