#include "predict/tree_predictor.h"

#include <gtest/gtest.h>

#include "predict/synthetic_model.h"

namespace dtree::test::predict_tree_predictor {

using namespace predict_synthetic_model;

// Feature 0 is in the raw field with index 1. The other features need a conversion.
struct TestRow {
  FeatureValue operator()(size_t feature_index) const { return values[feature_index]; }
  const RawField* get_raw_fields() const { return fields.data(); }
  std::optional<uint32_t> find_raw_field(size_t feature_index) const {
    return feature_index == 0 ? std::optional(1U) : std::nullopt;
  }

  std::vector<FeatureValue> values;
  std::array<RawField, 2> fields;
};

void expect_naive_leaves(const Model& model, std::vector<TestRow> rows) {
  TreePredictor predictor(model);
  for (size_t i = 0; i < 200; ++i) {
    TestRow& row = rows[i % rows.size()];
    ASSERT_EQ(predictor.predict(row).node_index, find_leaf_naively(model.trees[0], row.values));
    ASSERT_EQ(predictor.is_compiled(), i >= 16 + model.trees[0].nodes.size() / 4);
  }
}

// Tests a split at each of the `numbers` with each of them as the value, and with NULL.
template <typename Bits, typename Number>
void expect_ordered_comparisons(ColumnType type, std::vector<Number> numbers) {
  std::vector<TestRow> rows{{{kMissingValue}, {{{}, {0, true}}}}};
  for (const Number number : numbers) {
    FeatureValue value;
    if constexpr (std::is_floating_point_v<Number>) {
      value = {encode_float_key(number), std::isnan(number)};
    } else {
      value = {number};
    }
    rows.push_back({{value}, {{{}, {std::bit_cast<Bits>(number), false}}}});
  }
  Model model = make_model({.depth = 1, .method = Method::kTree});
  model.features[0].type = type;
  for (const TestRow& row : rows) {
    model.trees[0].nodes[0].operand = row.values[0].is_missing ? 0 : row.values[0].key;
    for (const bool missing_left : {false, true}) {
      model.trees[0].nodes[0].missing_left = missing_left;
      expect_naive_leaves(model, rows);
    }
  }
}

TEST(TreePredictor, ComparesRawFieldsLikeKeys) {
  expect_ordered_comparisons<uint16_t, int16_t>(ColumnType::kSmallInt, {-32768, -1, 0, 32767});
  expect_ordered_comparisons<uint32_t, int32_t>(ColumnType::kInteger, {INT32_MIN, -1, 0, 70000});
  expect_ordered_comparisons<uint64_t, int64_t>(ColumnType::kBigInt, {INT64_MIN, -1, 0, 1L << 40});
  expect_ordered_comparisons<uint32_t, float>(
      ColumnType::kReal, {-HUGE_VALF, -2, -1, -0.0F, 0, 1.5, HUGE_VALF, NAN, -NAN});
  expect_ordered_comparisons<uint64_t, double>(
      ColumnType::kDouble, {-HUGE_VAL, -2, -1, -0.0, 0, 1.5, HUGE_VAL, NAN, -NAN});
}

TEST(TreePredictor, HandlesCategoriesAroundTheBitsetLimit) {
  for (const uint32_t category_count : {3, 61, 62}) {
    const ModelSpec spec{1, 3, 10, 6, category_count, Method::kTree};
    std::vector<TestRow> rows;
    for (const std::vector<FeatureValue>& values : make_rows(spec))
      rows.push_back(
          {values, {{{}, {static_cast<uint64_t>(values[0].key), values[0].is_missing}}}});
    expect_naive_leaves(make_model(spec), rows);
  }
}

}  // namespace dtree::test::predict_tree_predictor
