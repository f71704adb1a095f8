#include "learner/exact/categorical_splitter.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_categorical_splitter {

Table make_category_table(const std::vector<double>& categories,
                          const std::vector<double>& labels) {
  return {Task::kClassification, {{"category", ColumnType::kText, categories}}, labels};
}

TEST(CategoricalSplitter, SendsTheSmallerSubsetLeft) {
  const RootFixture root(make_category_table({0, 1, 1, 2, 3, 3, NAN}, {1, 0, 0, 1, 0, 0, 1}));
  exact::SplitInfo best;
  exact::CategoricalSplitter().search_feature(root.context, 0, nullptr, nullptr, best);
  std::ranges::sort(best.left_groups);
  EXPECT_EQ(best.left_groups, (TrackedVector<uint32_t>{0, 2}));
  EXPECT_TRUE(best.id.missing_left);
}

// With one row per category, the splitter builds a sparse histogram.
TEST(CategoricalSplitter, SparseHistogramGivesTheBruteForceGainWhenReused) {
  const Table table = make_category_table({0, 1, 2, 3, 4, 5}, {0, 1, 2, 1, 0, 1});
  const RootFixture root(table);
  exact::CategoricalSplitter splitter;
  for (int i = 0; i < 2; ++i) {
    exact::SplitInfo best;
    splitter.search_feature(root.context, 0, nullptr, nullptr, best);
    EXPECT_NEAR(root.convert_gain(best.gain), root.compute_brute_force_gain(), 1e-10);
  }
}

}  // namespace dtree::test::exact_categorical_splitter
