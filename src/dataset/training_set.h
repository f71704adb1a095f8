// The collected rows as the learners read them. Labels and categories are numbered in canonical
// (sorted) order, so that their codes do not depend on the order in which the rows arrived.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "data/row_buffer.h"
#include "dataset/row_collector.h"
#include "model/model.h"

namespace dtree {

// A bin index is one byte, and one index is reserved for missing values.
constexpr size_t kMaxBins = 255;

// A feature that is not constant, so that a split can use it.
struct UsedFeature {
  uint16_t model_feature_index = 0;  // An index into Model::features.
  Field field{};
  ColumnType type = ColumnType::kText;
  bool has_missing = false;
  KeyRange range{};

  // The values of a categorical feature fall into groups. Each frequent category is one group, in
  // the order of Feature::categories. The infrequent categories, if any, share the next group.
  // Missing values have the group index `group_count`. A category is infrequent if it has fewer
  // than "min_category_rows" rows and its feature has more than kMaxUnpooledCategoryCount
  // categories.
  TrackedVector<uint32_t> code_to_group;  // Indexed by the dictionary code in the row buffer.
  uint32_t frequent_category_count = 0;
  uint32_t group_count = 0;

  // Holds the group of each row if group_count > kMaxBins, since such a feature cannot be binned.
  TrackedVector<uint32_t> row_groups;

  bool is_categorical() const { return field.kind == FieldKind::kCode; }

  uint32_t get_category_group(const char* row) const {
    return field.is_missing(row) ? group_count : code_to_group[load<uint32_t>(row + field.offset)];
  }
};

struct TrainingSet {
  const RowBuffer& rows;
  std::vector<UsedFeature> features{};
  // Maps an index into Model::features to an index into `features`, if that feature is used.
  std::vector<uint16_t> used_feature_indices{};
  uint32_t class_count = 0;  // This is 0 for regression.

  // These have one element per row, or none if they do not apply.
  TrackedVector<uint16_t> labels{};  // A label is a class index into Model::labels.
  TrackedVector<double> targets{};
  TrackedVector<double> weights{};

  size_t size() const { return rows.size(); }
  bool is_weighted() const { return !weights.empty(); }
  double get_weight(RowIndex row) const { return is_weighted() ? weights[row] : 1; }
  uint32_t get_category_group(const UsedFeature& feature, RowIndex row) const {
    return feature.row_groups.empty() ? feature.get_category_group(rows.row(row))
                                      : feature.row_groups[row];
  }
  TrackedVector<RowIndex> list_all_rows() const;

  // `model_feature_index` is an index into Model::features, and must refer to a used feature.
  FeatureValue get_value(RowIndex row_index, size_t model_feature_index) const {
    const UsedFeature& feature = features[used_feature_indices[model_feature_index]];
    const char* row = rows.row(row_index);
    if (feature.field.is_missing(row)) return kMissingValue;
    return {feature.is_categorical() ? feature.get_category_group(row)
                                     : feature.field.get_key(row)};
  }

  // For each row_indices[i], calls on_missing(i) or on_key(i, key, number of preceding keys).
  // Returns the number of keys. `feature` must be numeric.
  template <typename OnKey, typename OnMissing>
  size_t gather_keys(const UsedFeature& feature, std::span<const RowIndex> row_indices,
                     OnKey on_key, OnMissing on_missing) const {
    size_t key_count = 0;
    dispatch_field_reader(feature.field, feature.has_missing, [&](auto reader) {
      const char* first_row = rows.row(0);
      const size_t row_bytes = rows.row_bytes();
      size_t local_count = 0;  // Unlike the captured `key_count`, this stays in a register.
      for (uint32_t i = 0; i < row_indices.size(); ++i) {
        const char* row = first_row + row_indices[i] * row_bytes;
        reader.is_missing(row) ? on_missing(i) : on_key(i, reader.get_key(row), local_count++);
      }
      key_count = local_count;
    });
    return key_count;
  }
};

// Also fills in model.labels and model.features, and appends the categorical features that no
// split can use to model.excluded_columns.
TrainingSet build_training_set(const RowCollector& collector, ThreadPool& thread_pool,
                               Model& model);

}  // namespace dtree
