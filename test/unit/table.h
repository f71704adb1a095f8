// Builds small tables for the core's tests, and trains models on them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "common/thread_pool.h"
#include "dataset/row_collector.h"
#include "explain/rule_formatter.h"
#include "model/model.h"

namespace dtree::test {

// NaN is a missing value. The categories of a text column are its numbers formatted as text.
struct TestColumn {
  std::string name;
  ColumnType type;
  std::vector<double> values;
};

struct Table {
  Task task = Task::kClassification;
  std::vector<TestColumn> features;
  std::vector<double> target;
  // This is empty if the rows are unweighted.
  std::vector<double> weights{};

  size_t size() const { return target.size(); }
  double get_weight(size_t row) const { return weights.empty() ? 1 : weights[row]; }
  FeatureValue get_value(const Model& model, size_t row, size_t feature) const;
  NodeIndex find_leaf_index(const Model& model, size_t row) const;
  Table select_rows(const std::vector<size_t>& rows) const;
};

// `options` is a JSON object without its braces. With `part_count` above 1, the rows are collected
// in separate parts and merged, as in a parallel plan.
std::unique_ptr<RowCollector> collect_table(const Table& table, const std::string& options,
                                            size_t part_count = 1);
Model train_test_model(const Table& table, const std::string& options = "", size_t thread_count = 1,
                       size_t part_count = 1, const InterruptHandler& interrupt_handler = {});

struct TableSpec {
  size_t row_count = 100;
  // A class count of 0 means regression.
  int class_count = 2;
  bool is_weighted = false;
  bool has_missing_values = false;
  bool has_categories = false;
};
Table make_random_table(const TableSpec& spec, uint64_t seed);

// Returns a table with one feature that has 10 categories of very unequal size, and missing values.
Table make_category_table(int class_count, uint64_t seed);

// Returns the indices of the rows that reach each node of `tree`.
std::vector<std::vector<size_t>> route_rows(const Table& table, const Model& model,
                                            const Tree& tree);

TextStyle make_plain_text_style();

}  // namespace dtree::test
