#include "learner/histogram/histogram_builder.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "ensemble_fixture.h"

namespace dtree::test::histogram_histogram_builder {

constexpr size_t kRowCount = 2100;

// The first feature is categorical, and also gets a target-encoded column.
Table make_table(size_t feature_count) {
  Table table =
      make_cyclic_table(Task::kRegression, ColumnType::kText, kRowCount, 20, std::identity());
  for (size_t i = 1; i < feature_count; ++i) {
    table.features.push_back({std::to_string(i), ColumnType::kInteger, {}});
    for (size_t row = 0; row < kRowCount; ++row)
      table.features[i].values.push_back(static_cast<double>(row % (i + 1)));
  }
  return table;
}

TEST(HistogramBuilder, MatchesANaiveLoopAtTileAndPassBoundaries) {
  std::vector<GradientPair> gradients(kRowCount);
  for (size_t row = 0; row < kRowCount; ++row)
    gradients[row] = {static_cast<float>(row % 13) / 7 - 1, static_cast<float>(row % 5) / 5};
  const GradientDiscretizer discretizer(kRowCount, {1, 1});
  for (const size_t feature_count : {1, 2, 3, 4, 17}) {
    EnsembleFixture fixture(make_table(feature_count));
    const EncodedFeatures features(fixture.dataset, fixture.all_rows, fixture.thread_pool);
    HistogramBuilder builder(features, 2, fixture.thread_pool);
    builder.start_tree(gradients.data(), 0);
    for (const size_t row_count : {1, 4, 1025, 1026, 2050}) {
      const auto rows = std::span(fixture.all_rows).last(row_count);
      NodeHistogram expected(features.histogram_size(), {0, 0});
      for (size_t i = 0; i <= feature_count; ++i) {
        const BinnedFeature& column = features.get_column(i);
        for (const SampleIndex row : rows) {
          HistogramBin& bin = expected[column.histogram_offset + column.bin_indices[row]];
          bin = bin + discretizer.discretize_pair(gradients[row]);
        }
      }
      for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        NodeHistogram actual(expected.size());
        builder.build_shard(0, rows.first(1), discretizer, actual);
        builder.build_shard(1, rows.subspan(1), discretizer, actual);
        builder.merge_shards(actual);
        EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(actual)),
                                       std::as_bytes(std::span(expected))))
            << feature_count << " features, " << row_count << " rows, " << hwy::TargetName(target);
      }
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

TEST(HistogramBuilder, ASparseColumnListsItsBinsInOrder) {
  const std::array<uint8_t, 4> bins{255, 64, 0, 64};
  const std::array<HistogramBin, 4> gradients{{{1, 1}, {2, 1}, {4, 1}, {8, 1}}};
  std::array<HistogramBin, kBinIndexCount> histogram{};
  std::vector<uint8_t> nonempty_bins(4);
  nonempty_bins.resize(accumulate_sparse_column({bins.data()}, std::vector<SampleIndex>{0, 1, 2, 3},
                                                gradients.data(), histogram.data(),
                                                nonempty_bins.data()));
  EXPECT_EQ(nonempty_bins, (std::vector<uint8_t>{0, 64, 255}));
  EXPECT_EQ(histogram[64].gradient, 10);
}

TEST(HistogramPool, ReusesHistogramsAndStopsAtItsCapacity) {
  HistogramPool pool((size_t{1} << 20) / sizeof(HistogramBin));
  NodeHistogram* histogram = nullptr;
  for (int i = 0; i < 32; ++i) ASSERT_NE(histogram = pool.acquire_histogram(), nullptr);
  EXPECT_EQ(pool.acquire_histogram(), nullptr);
  pool.release_histogram(histogram);
  EXPECT_EQ(pool.acquire_histogram(), histogram);
}

}  // namespace dtree::test::histogram_histogram_builder
