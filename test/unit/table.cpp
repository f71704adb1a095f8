#include "table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/value_format.h"
#include "io/binary_codec.h"
#include "train/train.h"

namespace dtree::test {
namespace {

void collect_row(const Table& table, size_t i, RowCollector& collector) {
  char* row =
      table.task == Task::kClassification
          ? collector.add_classification_row(format_float(table.target[i]), table.get_weight(i))
          : collector.add_regression_row(table.target[i], table.get_weight(i));
  if (row == nullptr) return;
  const auto set_field = [&](const InputColumn& input) {
    const double value = input.column_index < table.features.size()
                             ? table.features[input.column_index].values[i]
                             : table.target[i];
    if (std::isnan(value)) {
      input.field.set_missing(row);
    } else if (input.is_categorical) {
      collector.set_category(input.field, row, format_float(value));
    } else {
      input.field.set_key(row, convert_number(input.type, value).key);
    }
  };
  const TrainingConfig& config = collector.config();
  std::ranges::for_each(config.features, set_field);
  if (config.cv_time) set_field(*config.cv_time);
  if (config.cv_group) set_field(*config.cv_group);
}

std::vector<double> select_values(const std::vector<double>& values,
                                  const std::vector<size_t>& rows) {
  std::vector<double> result(values.empty() ? 0 : rows.size());
  for (size_t i = 0; i < result.size(); ++i) result[i] = values[rows[i]];
  return result;
}

}  // namespace

FeatureValue Table::get_value(const Model& model, size_t row, size_t feature) const {
  const double value = features[feature].values[row];
  if (std::isnan(value)) return kMissingValue;
  const Feature& model_feature = model.features[feature];
  return model_feature.is_categorical ? find_category(model_feature, format_float(value))
                                      : convert_number(model_feature.type, value);
}

NodeIndex Table::find_leaf_index(const Model& model, size_t row) const {
  return find_leaf(model.trees[0], [&](size_t feature) { return get_value(model, row, feature); });
}

Table Table::select_rows(const std::vector<size_t>& rows) const {
  Table result{task, features, select_values(target, rows), select_values(weights, rows)};
  for (TestColumn& column : result.features) column.values = select_values(column.values, rows);
  return result;
}

std::unique_ptr<RowCollector> collect_table(const Table& table, const std::string& options,
                                            size_t part_count) {
  TrainingArguments arguments{table.task, "y", "{" + options + "}", {}};
  for (const TestColumn& column : table.features) {
    arguments.columns.push_back({{column.name, column.type, "type"}});
  }
  arguments.columns.push_back({{"y", ColumnType::kDouble, "double precision"}});
  if (!table.weights.empty()) {
    arguments.columns.push_back({{"w", ColumnType::kDouble, "double precision"}});
    arguments.options =
        fmt::format(R"({{"weight": "w"{}{}}})", options.empty() ? "" : ",", options);
  }
  const auto config = std::make_shared<const TrainingConfig>(
      arguments,
      [](const Column& /*target*/, std::string_view label) { return std::string(label); });

  auto merged = std::make_unique<RowCollector>(config);
  for (size_t part = 0; part < part_count; ++part) {
    RowCollector partial_collector(config);
    for (size_t row = part; row < table.size(); row += part_count)
      collect_row(table, row, partial_collector);
    std::string bytes;
    ByteWriter writer([&](std::string_view chunk) { bytes += chunk; });
    partial_collector.serialize(writer);
    ByteReader reader(bytes);
    merged->merge(reader);
  }
  return merged;
}

Model train_test_model(const Table& table, const std::string& options, size_t thread_count,
                       size_t part_count, const InterruptHandler& interrupt_handler) {
  const auto merged = collect_table(table, options, part_count);
  ThreadPool thread_pool(thread_count, interrupt_handler);
  const std::optional<Model> model = train_model(*merged, thread_pool);
  return model ? decode_model(encode_model(*model)) : Model();
}

Table make_random_table(const TableSpec& spec, uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto draw_uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  Table table{spec.class_count > 0 ? Task::kClassification : Task::kRegression,
              {{"real", ColumnType::kReal, {}},
               {"double", ColumnType::kDouble, {}},
               {"few", ColumnType::kInteger, {}},
               {"skewed", ColumnType::kBigInt, {}},
               {"price", ColumnType::kNumeric, {}}},
              {}};
  if (spec.has_categories) table.features.push_back({"kind", ColumnType::kText, {}});
  const double noise = draw_uniform() * 3;
  for (size_t row = 0; row < spec.row_count; ++row) {
    const std::vector<double> values{
        static_cast<float>(draw_uniform() - 0.5), draw_uniform() * 2 - 1,
        std::floor(draw_uniform() * 4),           std::floor(std::pow(draw_uniform(), 6) * 1000),
        std::floor(draw_uniform() * 3000) / 100,  std::floor(draw_uniform() * 7)};
    for (size_t i = 0; i < table.features.size(); ++i) {
      const bool is_missing = spec.has_missing_values && i != 1 && draw_uniform() < 0.15;
      table.features[i].values.push_back(is_missing ? NAN : values[i]);
    }
    const double signal = values[0] * 2 + values[1] * values[2] / 2 + std::sin(values[5] * 2) +
                          values[3] / 500 + noise * draw_uniform();
    table.target.push_back(spec.class_count > 0
                               ? std::fmod(std::floor(std::abs(signal) * 1.5), spec.class_count)
                               : signal);
    if (spec.is_weighted) table.weights.push_back(0.01 + std::pow(draw_uniform(), 3) * 5);
  }
  return table;
}

Table make_category_table(int class_count, uint64_t seed) {
  std::mt19937_64 random(seed);
  Table table{class_count > 0 ? Task::kClassification : Task::kRegression,
              {{"category", ColumnType::kText, {}}},
              {}};
  for (int category = 0; category <= 10; ++category) {
    const uint64_t row_count = 1 + random() % (category % 4 == 0 ? 20 : 3);
    const uint64_t mean = random() % 8;
    for (uint64_t i = 0; i < row_count; ++i) {
      const uint64_t target = mean + random() % 4;
      table.features[0].values.push_back(category < 10 ? static_cast<double>(category) : NAN);
      table.target.push_back(
          static_cast<double>(class_count > 0 ? target * class_count / 11 : target));
      if (seed % 2 == 1) table.weights.push_back(static_cast<double>(1 + random() % 9));
    }
  }
  return table;
}

std::vector<std::vector<size_t>> route_rows(const Table& table, const Model& model,
                                            const Tree& tree) {
  std::vector<std::vector<size_t>> node_rows(tree.nodes.size());
  for (size_t row = 0; row < table.size(); ++row) {
    for (NodeIndex node_index = 0;;) {
      node_rows[node_index].push_back(row);
      const Node& node = tree.nodes[node_index];
      if (node.is_leaf()) break;
      node_index = tree.goes_left(node, table.get_value(model, row, node.feature)) ? node_index + 1
                                                                                   : node.right;
    }
  }
  return node_rows;
}

TextStyle make_plain_text_style() {
  return {[](std::string_view name) { return std::string(name); }, true};
}

}  // namespace dtree::test
