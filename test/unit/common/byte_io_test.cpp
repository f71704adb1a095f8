#include "common/byte_io.h"

#include <gtest/gtest.h>

namespace dtree::test::common_byte_io {

TEST(ByteIo, RoundTripsAndRejectsTruncatedInput) {
  std::string bytes;
  ByteWriter writer([&](std::string_view chunk) { bytes += chunk; });
  writer.write_bytes("abc");
  writer.write_uint64(UINT64_MAX - 1);
  ASSERT_EQ(bytes.size(), 8 + 3 + 8);

  ByteReader reader(bytes);
  EXPECT_EQ(reader.read_bytes(), "abc");
  EXPECT_EQ(reader.read_uint64(), UINT64_MAX - 1);
  EXPECT_THROW(reader.read_uint64(), std::out_of_range);
  EXPECT_THROW(ByteReader(std::string_view(bytes).substr(0, 10)).read_bytes(), std::out_of_range);
}

}  // namespace dtree::test::common_byte_io
