#include "learner/exact/numeric_splitter.h"

#include <gtest/gtest.h>

#include "learner/exact/histogram.h"
#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_numeric_splitter {

TEST(NumericSplitter, BothSearchesFindTheBruteForceSplit) {
  for (const auto& [class_count, options] : kCriterionCases) {
    for (uint64_t seed = 0; seed < 4; ++seed) {
      SCOPED_TRACE(fmt::format("{} classes, seed {}, {}", class_count, seed, options));
      Table table = make_random_table({400, class_count, seed % 2 == 1, true}, seed);
      table.features = {table.features[seed < 2 ? 0 : 4]};
      RootFixture root(table, options, 5);
      exact::NumericSplitter splitter;
      exact::SplitInfo expected;
      splitter.search_all_rows(root.context, 0, expected);
      EXPECT_NEAR(root.convert_gain(expected.gain), root.compute_brute_force_gain(), 1e-10);

      const exact::ExactBinnedDataset dataset(root.set, root.thread_pool);
      const exact::Histogram histogram(dataset, *root.quantizer, root.all_rows, root.thread_pool);
      const exact::FeatureBins& bins = dataset.columns()[0];
      std::vector<double> bounds(bins.bin_count);
      const exact::FeatureHistogram feature_histogram{bins, histogram.get_sums(bins),
                                                      bounds.data()};
      exact::SplitInfo actual;
      const double max_bound =
          exact::search_bin_boundaries(root.context, feature_histogram, actual);
      EXPECT_GE(std::max(max_bound, actual.gain), expected.get_gain_cutoff());
      splitter.search_inside_bins(root.context, dataset, feature_histogram, actual);
      EXPECT_EQ(actual.gain, expected.gain);
      EXPECT_TRUE(actual.id == expected.id);
    }
  }
}

}  // namespace dtree::test::exact_numeric_splitter
