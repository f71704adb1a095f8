#include "plot/palette.h"

#include <gtest/gtest.h>

namespace dtree::test::plot_palette {

TEST(Palette, BlendsWithWhiteAndRepeatsLabelColors) {
  EXPECT_EQ(get_label_color(1), "#0072b2");
  EXPECT_EQ(get_label_color(17), "#0072b2");
  EXPECT_EQ(get_label_color(1, 0), "#ffffff");
  EXPECT_EQ(get_value_color(0), "#fde725");
  EXPECT_EQ(get_value_color(2), "#440154");
}

}  // namespace dtree::test::plot_palette
