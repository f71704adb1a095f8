#include "learner/exact/histogram.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_histogram {

void expect_naive_sums(const RootFixture& root, const exact::ExactBinnedDataset& dataset,
                       const exact::Histogram& histogram, std::span<const RowIndex> rows) {
  for (size_t column = 0; column < dataset.columns().size(); ++column) {
    const exact::FeatureBins& bins = dataset.columns()[column];
    std::vector<std::vector<RowIndex>> bin_rows(bins.bin_count + 1);
    for (const RowIndex row : rows) bin_rows[dataset.get_column(column)[row]].push_back(row);
    for (size_t bin = 0; bin < bin_rows.size(); ++bin) {
      const std::vector<int64_t> expected = root.sum_rows(bin_rows[bin]);
      const int64_t* actual = histogram.get_sums(bins) + bin * expected.size();
      ASSERT_EQ(std::vector(actual, actual + expected.size()), expected);
    }
  }
}

// The six columns are one full block and two single columns. A tile has 256 rows.
TEST(ExactHistogram, MatchesNaiveSumsBeforeAndAfterSubtraction) {
  for (const int class_count : {0, 3}) {
    RootFixture root(make_random_table({257, class_count, true, true, true}, 1));
    const exact::ExactBinnedDataset dataset(root.set, root.thread_pool);
    const std::span<const RowIndex> rows = root.all_rows;
    run_with_each_instruction_set([&] {
      for (const size_t row_count : {1, 256}) {
        const exact::Histogram child(dataset, *root.quantizer, rows.first(row_count),
                                     root.thread_pool);
        expect_naive_sums(root, dataset, child, rows.first(row_count));
        exact::Histogram parent(dataset, *root.quantizer, rows, root.thread_pool);
        parent.subtract(child);
        expect_naive_sums(root, dataset, parent, rows.subspan(row_count));
      }
    });
  }
}

}  // namespace dtree::test::exact_histogram
