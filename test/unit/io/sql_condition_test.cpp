#include "io/sql_condition.h"

#include <gtest/gtest.h>

#include "example_model.h"
#include "table.h"

namespace dtree::test::io_sql_condition {

TEST(SqlCondition, CoversMissingAndUnseenValues) {
  const Model model = make_example_model();
  const RuleFormatter formatter(model, make_plain_text_style());
  const auto conditions = merge_conditions(model.trees[0], find_path_to_node(model.trees[0], 4));
  EXPECT_EQ(
      format_sql_rule(formatter, conditions),
      R"((age > 30 OR age IS NULL) AND (color COLLATE "default" <> 'blue' OR color IS NULL))");
  EXPECT_EQ(format_sql_rule(formatter, {}), "true");
}

}  // namespace dtree::test::io_sql_condition
