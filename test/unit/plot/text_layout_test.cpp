#include "plot/text_layout.h"

#include <gtest/gtest.h>

namespace dtree::test::plot_text_layout {

TEST(TextLayout, WrapsAtSpacesAndTruncates) {
  const double width = estimate_text_width("aaa bbb") + 1;
  EXPECT_EQ(wrap_text("aaa bbb ccc", width, 5), (std::vector<std::string>{"aaa bbb", "ccc"}));
  EXPECT_EQ(truncate_to_width("aaa bbbccc", width), "aaa bbb...");
  EXPECT_EQ(truncate_to_width("ééé", estimate_text_width("éé") + 1), "éé...");
}

}  // namespace dtree::test::plot_text_layout
