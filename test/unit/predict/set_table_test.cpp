#include "predict/set_table.h"

#include <gtest/gtest.h>

namespace dtree::test::predict_set_table {

PredictorNode make_split(int32_t bitset_offset) {
  return {bitset_offset, PredictorNode::kCategoricalFlag, 1};
}

TEST(SetTable, TransposesTheSets) {
  // The sets {0, 1} and {1, 2} go left. The first is registered twice.
  const std::vector<uint8_t> bitsets{0b0011, 0b0110};
  SetTable table(std::vector<uint32_t>{4});
  for (const int32_t offset : {0, 1, 0}) ASSERT_TRUE(table.try_add_set(make_split(offset)));
  table.fill_table(bitsets);
  EXPECT_EQ(table.get_bit_index(make_split(1)), 1U);
  ASSERT_EQ(table.row_byte_count(), 1U);
  const std::vector<uint8_t> expected{0b10, 0b00, 0b01, 0b11};
  for (int32_t ordinal = 0; ordinal < 4; ++ordinal) {
    uint8_t row_bits = 0;
    table.copy_row_bits(&ordinal, &row_bits);
    EXPECT_EQ(row_bits, expected[ordinal]);
  }
}

TEST(SetTable, NeedsASecondByteForTheNinthSet) {
  SetTable table(std::vector<uint32_t>{4});
  for (int32_t offset = 0; offset < 8; ++offset) table.try_add_set(make_split(offset));
  EXPECT_EQ(table.row_byte_count(), 1U);
  table.try_add_set(make_split(8));
  EXPECT_EQ(table.row_byte_count(), 2U);
}

}  // namespace dtree::test::predict_set_table
