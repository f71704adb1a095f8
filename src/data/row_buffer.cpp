#include "data/row_buffer.h"

#include <algorithm>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/limits.h"

namespace dtree {

Field RowLayout::add_field(FieldKind kind) {
  if (fields.size() % 32 == 0) {
    missing_mask_offsets.push_back(row_bytes);
    row_bytes += 4;
  }
  fields.push_back(
      {kind, static_cast<uint32_t>(fields.size()), row_bytes, missing_mask_offsets.back()});
  row_bytes += kind == FieldKind::kKey64 ? 8 : 4;
  return fields.back();
}

RowBuffer::RowBuffer(const RowLayout& layout)
    : layout_(layout), row_bytes_(layout.row_bytes), dictionaries_(layout.fields.size()) {
  dictionary_reservation_.resize(sizeof(Dictionary) *
                                 std::ranges::count(layout.fields, FieldKind::kCode, &Field::kind));
  for (const Field& field : layout.fields) {
    if (field.kind == FieldKind::kCode)
      dictionaries_[field.index] = std::make_unique<Dictionary>(Tracked::kYes);
  }
}

RowBuffer::~RowBuffer() { free_block(rows_, block_bytes_); }

void RowBuffer::write(ByteWriter& writer) const {
  writer.write_bytes({rows_, size_ * row_bytes_});
  for (const auto& dictionary : dictionaries_) {
    if (!dictionary) continue;
    writer.write_uint64(dictionary->size());
    for (uint32_t code = 0; code < dictionary->size(); ++code)
      writer.write_bytes((*dictionary)[code]);
  }
}

void RowBuffer::append(ByteReader& reader) {
  const std::string_view new_rows = reader.read_bytes();
  const size_t first_new_row = size_;
  reserve(first_new_row + new_rows.size() / row_bytes_);
  size_ += new_rows.size() / row_bytes_;
  constexpr size_t kBytesPerCopy = size_t{4} << 20;
  for (size_t offset = 0; offset < new_rows.size(); offset += kBytesPerCopy) {
    check_for_interrupts();
    new_rows.copy(rows_ + first_new_row * row_bytes_ + offset, kBytesPerCopy, offset);
  }

  // Each code map translates the codes of the serialized buffer to the codes of this one.
  std::vector<std::pair<Field, TrackedVector<uint32_t>>> code_maps;
  for (const Field& field : layout_.fields) {
    if (field.kind != FieldKind::kCode) continue;
    for (uint32_t& code : code_maps.emplace_back(field, reader.read_uint64()).second)
      code = intern_text(field, reader.read_bytes());
  }
  // If this buffer was empty, its dictionaries have assigned the same codes.
  if (first_new_row == 0) return;
  for (size_t row_index = first_new_row; row_index < size_; ++row_index) {
    poll_interrupts(row_index);
    char* row = rows_ + row_index * row_bytes_;
    for (const auto& [field, code_map] : code_maps) {
      if (!field.is_missing(row))
        store(row + field.offset, code_map[load<uint32_t>(row + field.offset)]);
    }
  }
}

void RowBuffer::reserve(size_t row_count) {
  if (row_count <= capacity_) return;
  if (row_count > kMaxRows) {
    throw Error(ErrorCode::kLimitExceeded, "cannot train on more than {} rows", kMaxRows)
        .with_hint("Train on fewer rows with TABLESAMPLE.");
  }
  const size_t bytes = compute_grown_size(block_bytes_, row_count * row_bytes_);
  rows_ = static_cast<char*>(grow_block(rows_, block_bytes_, bytes));
  block_bytes_ = bytes;
  capacity_ = std::min(bytes / row_bytes_, kMaxRows);
}

}  // namespace dtree
