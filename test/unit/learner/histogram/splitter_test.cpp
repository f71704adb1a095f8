#include "learner/histogram/splitter.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <numeric>

#include "common/random.h"

namespace dtree::test::histogram_splitter {

constexpr int kCountBits = 16;

// Every row has a hessian of 1.
HistogramBin make_bin(int64_t gradient, int64_t row_count) {
  return {gradient, row_count << kCountBits | row_count};
}

// The last bin of `histogram` is the missing bin.
SplitInfo find_split(const std::vector<HistogramBin>& histogram, BinnedFeature column = {},
                     int64_t min_leaf_rows = 1, double l2 = 0) {
  std::vector<uint8_t> bins(histogram.size());
  std::iota(bins.begin(), bins.end(), 0);
  column.bin_count = static_cast<uint32_t>(histogram.size() - 1);
  const HistogramBin sums = std::accumulate(histogram.begin(), histogram.end(), make_bin(0, 0));
  HistogramSplitter splitter({sums, kCountBits, min_leaf_rows, l2, {}}, 0, nullptr);
  splitter.search_column(0, column, histogram.data(), bins);
  return splitter.best_split();
}

TEST(HistogramSplitter, MatchesANaiveScanAtVectorBoundaries) {
  const auto compute_score = [](HistogramBin sums) {
    return std::pow(sums.gradient, 2) / static_cast<double>(sums.get_hessian(kCountBits) + 2);
  };
  Random random(1);
  for (const size_t bin_count : {4, 7, 8, 9, 255}) {
    std::vector<HistogramBin> histogram(bin_count + 1, make_bin(0, 0));
    for (size_t i = 0; i < bin_count; ++i)
      histogram[i] = make_bin(int64_t{random.next_below(200)} - 100, 2 + random.next_below(3));
    const HistogramBin sums = std::accumulate(histogram.begin(), histogram.end(), make_bin(0, 0));
    double expected_gain = 0;
    HistogramBin left = make_bin(0, 0);
    for (const HistogramBin& bin : histogram) {
      left = left + bin;
      const HistogramBin right = sums - left;
      if (std::min(left.get_row_count(kCountBits), right.get_row_count(kCountBits)) < 4) continue;
      expected_gain =
          std::max(expected_gain, compute_score(left) + compute_score(right) - compute_score(sums));
    }
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_NEAR(find_split(histogram, {}, 4, 2).gain, expected_gain, 1e-8) << bin_count;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(HistogramSplitter, MissingValuesJoinTheSimilarSide) {
  const SplitInfo split = find_split({make_bin(-2, 2), make_bin(4, 4), make_bin(-2, 2)});
  EXPECT_DOUBLE_EQ(split.gain, 8);
  EXPECT_EQ(split.left_bins.words[0], 0b101);
}

TEST(HistogramSplitter, AMonotoneConstraintRejectsTheOppositeDirection) {
  const std::vector histogram{make_bin(-2, 2), make_bin(2, 2), make_bin(0, 0)};
  EXPECT_LT(find_split(histogram, {.monotone_direction = 1}).gain, 0);
  EXPECT_DOUBLE_EQ(find_split(histogram, {.monotone_direction = -1}).gain, 4);
}

// In the order of the leaf values, both prefixes leave a child with one row.
TEST(HistogramSplitter, FindsASubsetThatIsNotAPrefix) {
  const SplitInfo split =
      find_split({make_bin(9, 1), make_bin(0, 5), make_bin(-1, 1), make_bin(0, 0)},
                 {.kind = BinnedFeature::Kind::kCategorical}, 2);
  EXPECT_EQ(split.left_bins.words[0], 0b101);
}

}  // namespace dtree::test::histogram_splitter
