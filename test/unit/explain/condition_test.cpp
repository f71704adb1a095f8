#include "explain/condition.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "example_model.h"
#include "table.h"

namespace dtree::test::explain_condition {

TEST(Condition, MergesTheSplitsOnAPath) {
  const Model model = make_example_model();
  const auto conditions = merge_conditions(model.trees[0], find_path_to_node(model.trees[0], 4));
  ASSERT_EQ(conditions.size(), 2);
  EXPECT_EQ(conditions[0].lower_bound, Threshold{30});
  EXPECT_FALSE(conditions[0].upper_bound);
  EXPECT_FALSE(conditions[1].is_inclusion_list);
  EXPECT_EQ(conditions[1].categories, std::vector<uint32_t>{0});
}

RC_GTEST_PROP(Condition, SelectsExactlyTheRowsOfItsLeaf, (uint64_t seed)) {
  const Model model =
      train_test_model(make_random_table({100, 3, false, true, true}, seed), R"("max_depth": 5)");
  const Table test_table = make_random_table({100, 3, false, true, true}, seed + 1);
  for_each_leaf(model.trees[0], [&](NodeIndex leaf, std::span<const Condition> conditions) {
    for (size_t row = 0; row < test_table.size(); ++row) {
      const bool is_selected = std::ranges::all_of(conditions, [&](const Condition& condition) {
        return condition.is_satisfied_by(model.features[condition.feature_index],
                                         test_table.get_value(model, row, condition.feature_index));
      });
      RC_ASSERT(is_selected == (test_table.find_leaf_index(model, row) == leaf));
    }
  });
}

}  // namespace dtree::test::explain_condition
