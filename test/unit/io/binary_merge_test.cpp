#include "io/binary_merge.h"

#include <gtest/gtest.h>

#include "io/binary_codec.h"
#include "model/sample_model.h"

namespace dtree::test::io_binary_merge {

using sample_model::make_forest;

TEST(BinaryMerge, IsIndependentOfTheInputOrder) {
  Model larger = make_forest();
  larger.row_count = 12;
  const std::string first = encode_model(make_forest());
  const std::string second = encode_model(larger);
  const std::string merged = merge_encoded_forests({first, second});
  EXPECT_EQ(merged, merge_encoded_forests({second, first}));
  EXPECT_EQ(decode_model(merged).row_count, 16);
  EXPECT_EQ(merge_encoded_forests({first}), first);
}

}  // namespace dtree::test::io_binary_merge
