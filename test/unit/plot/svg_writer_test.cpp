#include "plot/svg_writer.h"

#include <gtest/gtest.h>

namespace dtree::test::plot_svg_writer {

TEST(SvgWriter, EscapesText) {
  TextWriter out;
  write_svg_text(1, 2, "</text>&\n", R"(fill="red")", out);
  EXPECT_EQ(out.text(), "<text x=\"1.0\" y=\"2.0\" fill=\"red\">&lt;/text&gt;&amp; </text>\n");
}

}  // namespace dtree::test::plot_svg_writer
