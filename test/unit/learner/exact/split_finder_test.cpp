#include "learner/exact/split_finder.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_split_finder {

TEST(SplitFinder, HistogramAndPresortedRowsDoNotChangeTheSplit) {
  for (const auto& [class_count, options] : kCriterionCases) {
    const Table table = make_random_table({300, class_count, false, true, true}, 2);
    RootFixture root(table, options, 3);
    const exact::ExactBinnedDataset dataset(root.set, root.thread_pool);
    exact::SplitFinder finder(root.set, dataset, root.config.options, root.thread_pool);
    const auto find_split = [&](const exact::Histogram& histogram, exact::PresortedNode node) {
      return finder.find_best_split(root.all_rows, 3, *root.quantizer, histogram, node).split;
    };
    const exact::SplitInfo expected = find_split({}, {});
    EXPECT_NEAR(root.convert_gain(expected.gain), root.compute_brute_force_gain(), 1e-10);

    const exact::Histogram histogram(dataset, *root.quantizer, root.all_rows, root.thread_pool);
    EXPECT_TRUE(find_split(histogram, {}).id == expected.id);
    const auto presorted = finder.presort_rows({0, 300}, root.all_rows);
    EXPECT_TRUE(find_split({}, {presorted.get(), {0, 300}}).id == expected.id);
  }
}

}  // namespace dtree::test::exact_split_finder
