// Builds the inputs of the learners from a Table, for tests that call them directly.
#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <numeric>

#include "dataset/training_set.h"
#include "table.h"

namespace dtree::test {

struct TrainingFixture {
  // `options` is the inside of a JSON object.
  explicit TrainingFixture(const Table& table, const std::string& options = "")
      : collector(collect_table(table, options)),
        config(collector->config()),
        set(build_training_set(*collector, thread_pool, model)),
        all_rows(set.list_all_rows()) {}

  ThreadPool thread_pool;
  Model model;
  const std::unique_ptr<RowCollector> collector;
  const TrainingConfig& config;
  const TrainingSet set;
  const TrackedVector<RowIndex> all_rows;
};

// Returns a table whose only feature is the integer column x = 0, 1, 2, ...
inline Table make_sequence_table(Task task, const std::vector<double>& targets) {
  Table table{task, {{"x", ColumnType::kInteger, std::vector<double>(targets.size())}}, targets};
  std::iota(table.features[0].values.begin(), table.features[0].values.end(), 0);
  return table;
}

// Calls `test` once for each instruction set that both the build and the processor support.
template <typename Test>
void run_with_each_instruction_set(Test test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace dtree::test
