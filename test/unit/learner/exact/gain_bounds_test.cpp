#include "learner/exact/gain_bounds.h"

#include <gtest/gtest.h>

#include "learner/exact/root_fixture.h"

namespace dtree::test::exact_gain_bounds {

// A split sends the first `left_count` rows left, and a bin consists of the rows [begin, end).
template <bool kMulticlass>
double compute_bin_bound(const RootFixture& root, size_t begin, size_t end) {
  const std::span<const RowIndex> rows = root.all_rows;
  const auto compute_boundary_gain = [&](size_t left_count) {
    return root.calculator.compute_quadratic_gain<kMulticlass>(
        root.sum_rows(rows.first(left_count)).data());
  };
  return root.calculator.compute_gain_upper_bound<kMulticlass>(
      root.sum_rows(rows.first(end)).data(), root.sum_rows(rows.subspan(begin, end - begin)).data(),
      std::max(compute_boundary_gain(begin), compute_boundary_gain(end)), 0);
}

TEST(GainBounds, MatchTheExampleInTheHeader) {
  const RootFixture root(make_sequence_table(Task::kRegression, {0, 2, 0, 2, 8, 10}));
  EXPECT_NEAR(root.calculator.dequantize_gain(compute_bin_bound<false>(root, 0, 2)), 37.3, 0.05);
  EXPECT_NEAR(root.calculator.dequantize_gain(compute_bin_bound<false>(root, 2, 4)), 102.7, 0.05);
  EXPECT_NEAR(root.calculator.dequantize_gain(compute_bin_bound<false>(root, 4, 6)), 115.1, 0.05);
}

// Checks every bin of up to 12 rows against every threshold inside it.
template <bool kMulticlass>
void check_against_brute_force(const RootFixture& root) {
  const std::span<const RowIndex> rows = root.all_rows;
  std::vector<double> gains(rows.size());
  for (size_t i = 1; i < rows.size(); ++i) {
    gains[i] =
        root.oracle.compute_gain({rows.begin(), rows.end()}, {rows.begin(), rows.begin() + i});
    const std::vector<int64_t> left_sums = root.sum_rows(rows.first(i));
    const double quadratic_gain =
        root.calculator.compute_quadratic_gain<kMulticlass>(left_sums.data());
    ASSERT_NEAR(root.convert_gain(root.calculator.compute_gain(left_sums.data(), quadratic_gain)),
                gains[i], 1e-10);
    ASSERT_GE(root.convert_gain(quadratic_gain), gains[i] - 1e-10);
  }
  for (size_t begin = 0; begin < rows.size(); ++begin) {
    for (size_t end = begin + 2; end <= std::min(begin + 12, rows.size()); ++end) {
      ASSERT_GE(root.convert_gain(compute_bin_bound<kMulticlass>(root, begin, end)),
                *std::max_element(gains.begin() + begin + 1, gains.begin() + end) - 1e-10)
          << begin << " to " << end;
    }
  }
}

TEST(GainBounds, NoThresholdInsideABinExceedsItsBound) {
  for (const auto& [class_count, options] : kCriterionCases) {
    for (uint64_t seed = 0; seed < 4; ++seed) {
      SCOPED_TRACE(fmt::format("{} classes, seed {}, {}", class_count, seed, options));
      const Table table = make_random_table({30, class_count, seed % 2 == 1}, seed);
      const RootFixture root(table, options);
      root.quantizer->is_multiclass() ? check_against_brute_force<true>(root)
                                      : check_against_brute_force<false>(root);
    }
  }
}

TEST(GainBounds, NegligibleSlackImpliesABoundBelowTheMinimumGain) {
  const Table table = make_random_table({60, 0}, 1);
  const RootFixture root(table);
  const std::span<const RowIndex> rows = root.all_rows;
  const std::vector<int64_t> cumulative_sums = root.sum_rows(rows.first(30));
  const std::vector<int64_t> bin_sums = root.sum_rows(rows.subspan(20, 10));
  double min_gain = 1;
  while (!root.calculator.is_slack_negligible(cumulative_sums.data(), bin_sums.data(), min_gain)) {
    min_gain *= 1.05;
  }
  EXPECT_LT(root.calculator.compute_gain_upper_bound<false>(cumulative_sums.data(), bin_sums.data(),
                                                            min_gain / 2, 0),
            min_gain);
}

}  // namespace dtree::test::exact_gain_bounds
