#include "io/text_export.h"

#include <gtest/gtest.h>

#include "example_model.h"
#include "table.h"

namespace dtree::test::io_text_export {

TEST(TextExport, WritesNodesDownToMaxDepth) {
  const Model model = make_example_model();
  TextWriter out;
  write_text(RuleFormatter(model, make_plain_text_style()), model.trees[0], 1, out);
  EXPECT_EQ(out.text(), R"(all rows → approved = no (60% of 10 rows)
├─ age <= 30 → approved = no (100% of 4 rows)
└─ age > 30 → approved = yes (67% of 6 rows) [2 leaves hidden])");
}

}  // namespace dtree::test::io_text_export
