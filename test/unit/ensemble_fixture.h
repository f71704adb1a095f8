// A Table converted to the inputs of the ensemble modules.
#pragma once

#include <numeric>

#include "table.h"
#include "train/training_context.h"

namespace dtree::test {

struct EnsembleFixture {
  // `options` is the inside of a JSON object.
  explicit EnsembleFixture(const Table& table, const std::string& options = R"("method": "boost")")
      : collector(collect_table(table, options)),
        config(collector->config()),
        training_set(build_training_set(*collector, thread_pool, model)),
        dataset(training_set, config, thread_pool),
        all_rows(dataset.row_count()) {
    std::iota(all_rows.begin(), all_rows.end(), 0);
  }

  TrainingContext make_context() {
    return {dataset, config, config.options, all_rows, {}, thread_pool};
  }

  ThreadPool thread_pool;
  Model model;
  const std::unique_ptr<RowCollector> collector;
  const TrainingConfig& config;
  const TrainingSet training_set;
  const BinnedDataset dataset;
  TrackedVector<SampleIndex> all_rows;
};

// Returns a table with one feature "x" of `type`. Row i has x = i % `value_count`, and the target
// compute_target(x).
template <typename ComputeTarget>
Table make_cyclic_table(Task task, ColumnType type, size_t row_count, size_t value_count,
                        ComputeTarget compute_target) {
  Table table{task, {{"x", type, {}}}, {}};
  for (size_t row = 0; row < row_count; ++row) {
    table.features[0].values.push_back(static_cast<double>(row % value_count));
    table.target.push_back(static_cast<double>(compute_target(row % value_count)));
  }
  return table;
}

}  // namespace dtree::test
