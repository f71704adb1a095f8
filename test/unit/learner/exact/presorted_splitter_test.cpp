#include "learner/exact/presorted_splitter.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_presorted_splitter {

// Each table keeps one feature, so that the oracle gives that feature's best gain.
TEST(PresortedSplitter, BoundsTightlyEncloseTheBruteForceGain) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Table table = make_random_table({50, seed % 2 == 0 ? 0 : 2, false, seed % 3 > 0}, seed);
    table.features = {table.features[seed % 5]};
    const RootFixture root(table, "", seed % 4 < 2 ? 1 : 7);
    const exact::RowRange range{0, 50};
    exact::PresortedRows presorted(root.set, range, root.all_rows);
    exact::PresortedRows::Scratch scratch;
    presorted.sort_feature(0, scratch);

    exact::PresortedSplitter splitter;
    const auto [lower, upper] = splitter.compute_gain_bounds(root.context, {&presorted, range})[0];
    const double expected = root.compute_brute_force_gain();
    EXPECT_LE(root.convert_gain(lower), expected);
    EXPECT_GE(root.convert_gain(upper), expected);
    EXPECT_LT(root.convert_gain(upper - lower), 1e-6);

    exact::SplitInfo best;
    splitter.search_feature(root.context, {&presorted, range}, 0, lower, best);
    EXPECT_NEAR(root.convert_gain(best.gain), expected, 1e-10);
  }
}

}  // namespace dtree::test::exact_presorted_splitter
