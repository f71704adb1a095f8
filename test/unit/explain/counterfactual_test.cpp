#include "explain/counterfactual.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>

#include "table.h"

namespace dtree::test {
namespace {

constexpr int kValueCount = 6;

// Returns a table of three ordered features and one categorical feature, each with values from 0 to
// kValueCount - 1.
Table make_grid_table(uint64_t seed) {
  std::mt19937_64 random(seed);
  Table table{Task::kClassification,
              {{"a", ColumnType::kDouble, {}},
               {"b", ColumnType::kDouble, {}},
               {"c", ColumnType::kDouble, {}},
               {"d", ColumnType::kText, {}}},
              {}};
  for (int row = 0; row < 80; ++row) {
    for (TestColumn& column : table.features) {
      column.values.push_back(row < kValueCount ? row
                                                : static_cast<double>(random() % kValueCount));
    }
    table.target.push_back(static_cast<double>(random() % 4));
  }
  return table;
}

// Returns every value at which a prediction can change, and a value on each side of it.
std::vector<double> list_candidate_values(size_t feature) {
  std::vector<double> values;
  for (int half_steps = 0; half_steps < 2 * kValueCount - 1; half_steps += feature == 3 ? 2 : 1) {
    values.push_back(half_steps / 2.0);
    if (feature != 3) values.push_back(half_steps / 2.0 + 1e-9);
  }
  return values;
}

RC_GTEST_PROP(Counterfactual, MatchesExhaustiveSearch, (uint64_t seed, bool has_fixed_feature)) {
  Table table = make_grid_table(seed);
  const Model model = train_test_model(table, R"("max_depth": 7)");
  const std::vector<bool> is_fixed{false, has_fixed_feature, false, false};
  const uint32_t label = seed % model.labels.size();
  const Table row = table.select_rows({seed % table.size()});
  const auto changes = find_counterfactual(
      model, [&](size_t feature) { return row.get_value(model, 0, feature); }, label, is_fixed);

  using Cost = std::pair<size_t, double>;
  Cost min_cost{SIZE_MAX, 0};
  Cost min_suggested_cost = min_cost;
  Table changed_row = row;
  const std::function<void(size_t, Cost, bool)> enumerate_changes = [&](size_t feature, Cost cost,
                                                                        bool follows_suggestion) {
    if (feature == is_fixed.size()) {
      const bool predicts_label =
          model.get_node_label(model.trees[0], changed_row.find_leaf_index(model, 0)) == label;
      RC_ASSERT(predicts_label || !follows_suggestion);
      if (predicts_label) min_cost = std::min(min_cost, cost);
      if (follows_suggestion) min_suggested_cost = std::min(min_suggested_cost, cost);
      return;
    }
    const double original_value = row.features[feature].values[0];
    const Condition* suggestion = nullptr;
    for (size_t i = 0; changes && i < changes->size(); ++i) {
      if ((*changes)[i].feature_index == feature) suggestion = &(*changes)[i];
    }
    for (const double value :
         is_fixed[feature] ? std::vector{original_value} : list_candidate_values(feature)) {
      changed_row.features[feature].values[0] = value;
      const double size = feature == 3 ? 1 : std::abs(value - original_value) / (kValueCount - 1);
      const bool is_suggested =
          suggestion != nullptr
              ? suggestion->is_satisfied_by(model.features[feature],
                                            changed_row.get_value(model, 0, feature))
              : value == original_value;
      enumerate_changes(feature + 1,
                        value == original_value ? cost : Cost(cost.first + 1, cost.second + size),
                        follows_suggestion && is_suggested);
    }
  };
  enumerate_changes(0, {0, 0}, changes.has_value());
  RC_ASSERT(min_cost.first == (changes ? changes->size() : SIZE_MAX));
  RC_ASSERT(std::abs(min_suggested_cost.second - min_cost.second) < 1e-6);
}

}  // namespace
}  // namespace dtree::test
