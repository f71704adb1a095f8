#include "common/error.h"

#include <gtest/gtest.h>

namespace dtree::test::common_error {

TEST(ErrorText, TruncationDoesNotSplitACharacter) {
  const std::string prefix(79, 'a');
  EXPECT_EQ(truncate_text(prefix + "b"), prefix + "b");
  EXPECT_EQ(truncate_text(prefix + "bc"), prefix + "b...");
  EXPECT_EQ(truncate_text(prefix + "\xC3\xA9"), prefix + "...");
}

TEST(ErrorText, ListShowsAtMostThirtyNames) {
  EXPECT_EQ(format_quoted_list({"a", "b"}), R"("a", "b")");
  EXPECT_TRUE(format_quoted_list(std::vector<std::string>(32, "a")).ends_with(R"("a" and 2 more)"));
}

}  // namespace dtree::test::common_error
