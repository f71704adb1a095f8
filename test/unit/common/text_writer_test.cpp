#include "common/text_writer.h"

#include <gtest/gtest.h>

namespace dtree::test::common_text_writer {

TEST(TextWriter, AppendsTextAndEnforcesTheOutputLimit) {
  TextWriter writer;
  writer.write("{} + ", 1);
  writer.write("{}", "x");
  EXPECT_EQ(writer.text(), "1 + x");
  writer.add_expected_bytes(kMaxOutputBytes);
  EXPECT_THROW(writer.add_expected_bytes(1), Error);
}

}  // namespace dtree::test::common_text_writer
