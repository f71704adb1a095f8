#include "learner/histogram/multiclass_splitter.h"

#include <gtest/gtest.h>

#include "ensemble_fixture.h"

namespace dtree::test::histogram_multiclass_splitter {

// Bins 0 and 1 hold classes 0 and 1, and bins 2 and 3 hold class 2. Each bin has two rows.
TEST(MulticlassSplitter, ComputesGiniAndEntropyGains) {
  const EnsembleFixture fixture(make_cyclic_table(Task::kClassification, ColumnType::kInteger, 8, 4,
                                                  [](size_t x) { return x < 2 ? x : 2; }));
  const std::vector<GradientPair> gradients(8, {0, 1});
  const std::array<uint8_t, 4> bins{0, 1, 2, 3};
  for (const Criterion criterion : {Criterion::kGini, Criterion::kEntropy}) {
    const bool is_gini = criterion == Criterion::kGini;
    MulticlassSplitter splitter(fixture.dataset, criterion);
    splitter.start_node(fixture.all_rows, gradients.data());
    splitter.start_column({fixture.dataset.columns[0].bin_indices}, fixture.all_rows);
    const BinSplit split = splitter.find_best_bin(bins, 1, 1);
    EXPECT_EQ(split.left_bin_count, 2);
    EXPECT_NEAR(split.gain, is_gini ? 8 * 0.625 - 4 * 0.5 : 8 * std::log(2), 1e-12);
    EXPECT_EQ(splitter.find_best_bin(bins, 3, 1).left_bin_count, 3);
    EXPECT_LT(splitter.find_best_bin(bins, 1, 5).gain, 0);
    EXPECT_EQ(splitter.compute_null_gain(), is_gini ? 0.625 : 1);
  }
}

}  // namespace dtree::test::histogram_multiclass_splitter
