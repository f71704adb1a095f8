#include "data/row_buffer.h"

#include <gtest/gtest.h>

namespace dtree::test::data_row_buffer {

TEST(RowBuffer, LayoutHasOneMissingMaskPer32Fields) {
  RowLayout layout;
  for (int i = 0; i < 33; ++i) layout.add_field(FieldKind::kKey64);
  EXPECT_EQ(layout.row_bytes, 33 * 8 + 2 * 4);
  RowBuffer buffer(layout);
  char* row = buffer.append();
  for (const Field& field : layout.fields) field.set_key(row, kMinKey);
  layout.fields[32].set_missing(row);
  for (const Field& field : layout.fields) EXPECT_EQ(field.is_missing(row), field.index == 32);
  EXPECT_EQ(layout.fields[31].get_key(row), kMinKey);
}

TEST(RowBuffer, AppendingSerializedRowsTranslatesTheirCodes) {
  RowLayout layout;
  const Field field = layout.add_field(FieldKind::kCode);
  RowBuffer source(layout);
  RowBuffer target(layout);
  for (const char* text : {"a", "b"})
    field.set_key(source.append(), source.intern_text(field, text));
  field.set_missing(source.append());
  field.set_key(target.append(), target.intern_text(field, "b"));

  std::string bytes;
  ByteWriter writer([&](std::string_view chunk) { bytes += chunk; });
  source.write(writer);
  ByteReader reader(bytes);
  target.append(reader);

  ASSERT_EQ(target.size(), 4);
  EXPECT_EQ(target.dictionary(field).copy_texts(), (std::vector<std::string>{"b", "a"}));
  EXPECT_EQ(field.get_key(target.row(1)), 1);
  EXPECT_EQ(field.get_key(target.row(2)), 0);
  EXPECT_TRUE(field.is_missing(target.row(3)));
}

}  // namespace dtree::test::data_row_buffer
