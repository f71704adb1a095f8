#include "io/sql_export.h"

#include <gtest/gtest.h>

#include "example_model.h"
#include "table.h"

namespace dtree::test::io_sql_export {

TEST(SqlExport, WritesOneCaseExpression) {
  const Model model = make_example_model();
  TextWriter out;
  write_sql(RuleFormatter(model, make_plain_text_style()), std::nullopt, out);
  EXPECT_EQ(out.text(), R"(CASE
  WHEN age <= 30 THEN 'no'
  WHEN color COLLATE "default" = 'blue' THEN 'no'
  ELSE 'yes'
END)");
}

}  // namespace dtree::test::io_sql_export
