#include "plot/tree_pictures.h"

#include <gtest/gtest.h>

#include "example_model.h"
#include "table.h"

namespace dtree::test::plot_tree_pictures {

TEST(TreePictures, DotEscapesLabelsAndLinksChildren) {
  Model model = make_example_model();
  model.features[0].name = "a\"b";
  TextWriter out;
  write_dot(RuleFormatter(model, make_plain_text_style()), model.trees[0], 9, out);
  EXPECT_NE(out.text().find(R"(0 [label="a\"b <= 30\n)"), std::string::npos);
  EXPECT_NE(out.text().find(R"(2 -> 4 [label=" no"])"), std::string::npos);
}

TEST(TreePictures, SvgMarksHiddenSubtrees) {
  const Model model = make_example_model();
  TextWriter out;
  write_svg(RuleFormatter(model, make_plain_text_style()), model.trees[0], 1, out);
  EXPECT_NE(out.text().find(">age &lt;= 30<"), std::string::npos);
  EXPECT_NE(out.text().find(">2 leaves hidden<"), std::string::npos);
  EXPECT_EQ(out.text().find("blue"), std::string::npos);
}

}  // namespace dtree::test::plot_tree_pictures
