// The root node of the exact learner, for tests that call a splitter directly.
#pragma once

#include "learner/exact/split_info.h"
#include "oracle.h"
#include "training_fixture.h"

namespace dtree::test {

struct RootFixture : TrainingFixture {
  explicit RootFixture(const Table& source_table, const std::string& options = "",
                       int64_t min_leaf_rows = 1)
      : TrainingFixture(source_table, options),
        table(source_table),
        oracle(table, config.options.criterion, min_leaf_rows),
        quantizer(exact::TargetQuantizer::create_for_rows(set, all_rows, nullptr)),
        node_sums(sum_rows(all_rows)),
        calculator(config.options.criterion, *quantizer, node_sums.data()),
        context{set,        all_rows,      *quantizer, node_sums.data(),
                calculator, min_leaf_rows, 0,          thread_pool} {}

  std::vector<int64_t> sum_rows(std::span<const RowIndex> row_indices) const {
    std::vector<int64_t> sums(quantizer->sum_count());
    exact::dispatch_sum_layout(*quantizer, [&](auto is_multiclass) {
      for (const RowIndex row : row_indices) quantizer->add_row<is_multiclass>(sums.data(), row);
    });
    return sums;
  }

  // Converts a quantized gain to an impurity decrease, which is the unit of the oracle.
  double convert_gain(double gain) const {
    double weight = 0;
    for (const RowIndex row : all_rows) weight += set.get_weight(row);
    return calculator.dequantize_gain(gain) / weight;
  }

  double compute_brute_force_gain() const {
    return oracle.compute_best_gain({all_rows.begin(), all_rows.end()});
  }

  const Table table;  // The oracle refers to this copy.
  const Oracle oracle;
  const std::shared_ptr<const exact::TargetQuantizer> quantizer;
  const std::vector<int64_t> node_sums;
  const exact::GainCalculator calculator;
  const exact::SplitContext context;
};

// The class count and the options for each combination of sum layout and criterion.
constexpr std::array<std::pair<int, const char*>, 5> kCriterionCases{{
    {0, ""},
    {2, R"("criterion": "gini")"},
    {2, R"("criterion": "entropy")"},
    {3, R"("criterion": "gini")"},
    {3, R"("criterion": "entropy")"},
}};

}  // namespace dtree::test
