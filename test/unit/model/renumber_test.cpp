#include "model/renumber.h"

#include <gtest/gtest.h>

namespace dtree::test::model_renumber {

TEST(Renumber, CanonicalOrderRemovesDuplicates) {
  EXPECT_EQ(sort_canonically(ColumnType::kInteger, {"10", "9", "-1", "9"}).copy_texts(),
            (std::vector<std::string>{"-1", "9", "10"}));
}

TEST(Renumber, SetsStaySortedAndShared) {
  Tree first;
  first.nodes = {{first.category_sets.add(make_category_set({0, 1, 4})), 2, 0, true}, {}, {}};
  Tree second = first;
  CategoryRenumbering renumbering(
      [](size_t /*feature_index*/, uint32_t code) { return 5 - code / 2; });
  renumbering.apply(first);
  renumbering.apply(second);
  EXPECT_EQ(*first.category_sets.get_shared(0), (std::vector<uint32_t>{3, 5}));
  EXPECT_EQ(first.category_sets.get_shared(0), second.category_sets.get_shared(0));
}

}  // namespace dtree::test::model_renumber
