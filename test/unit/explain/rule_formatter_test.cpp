#include "explain/rule_formatter.h"

#include <gtest/gtest.h>

#include "example_model.h"
#include "table.h"

namespace dtree::test {
namespace {

TEST(RuleFormatter, FormatsRulesAndPredictions) {
  const Model model = make_example_model();
  const Tree& tree = model.trees[0];
  const RuleFormatter formatter(model, make_plain_text_style());
  EXPECT_EQ(formatter.format_rule(merge_conditions(tree, find_path_to_node(tree, 4))),
            "age > 30 AND color <> 'blue'");
  EXPECT_EQ(formatter.format_node_prediction(tree, 2), "approved = yes (67% of 6 rows)");
}

TEST(RuleFormatter, NeverRoundsAFractionToZeroOrOne) {
  EXPECT_EQ(format_percent(0.984), "98%");
  EXPECT_EQ(format_percent(0.996), "99.6%");
  EXPECT_EQ(format_percent(0.99999), "99.999%");
  EXPECT_EQ(format_percent(1), "100%");
}

TEST(RuleFormatter, KeepsTheDigitsBeforeThePoint) {
  EXPECT_EQ(format_rounded(23.456789, 4), "23.46");
  EXPECT_EQ(format_rounded(206855.81, 4), "206856");
  EXPECT_EQ(format_rounded(0.000012344, 4), "1.234e-05");
}

TEST(RuleFormatter, QuotesText) {
  EXPECT_EQ(quote_literal_text("O'Brien", false), "'O''Brien'");
  EXPECT_EQ(quote_literal_text("a\\b", false), "'a\\b'");
  EXPECT_EQ(quote_literal_text("a\\b", true), "E'a\\\\b'");
  EXPECT_EQ(quote_literal_text("a\nb", false), "E'a\\nb'");
}

}  // namespace
}  // namespace dtree::test
