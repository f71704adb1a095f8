#include "dataset/training_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "data/value_format.h"
#include "dataset/column_stats.h"
#include "dataset/mistyped_text.h"

namespace dtree {
namespace {

// A feature with at most this many categories keeps all of them, however infrequent.
constexpr size_t kMaxUnpooledCategoryCount = 32;

// Adds the texts of `codes` to `sorted_dictionary` in canonical order. Returns a map from each code
// of `dictionary` to its new code, or to codes.size() if it is not in `codes`.
TrackedVector<uint32_t> recode_in_canonical_order(const Dictionary& dictionary, ColumnType type,
                                                  TrackedVector<uint32_t> codes,
                                                  Dictionary& sorted_dictionary) {
  sort_interruptibly(codes, [&](uint32_t a, uint32_t b) {
    return is_canonically_less(type, dictionary[a], dictionary[b]);
  });
  TrackedVector<uint32_t> new_codes(dictionary.size(), static_cast<uint32_t>(codes.size()));
  for (const uint32_t code : codes) new_codes[code] = sorted_dictionary.add(dictionary[code]);
  return new_codes;
}

// Returns why no split can use the categories of `feature`, or nullopt if there is nothing to
// report. The model stores this text.
std::optional<std::string> get_exclusion_reason(const UsedFeature& feature,
                                                const Dictionary& categories,
                                                uint64_t min_category_rows) {
  if (feature.group_count == 0) return "it is always missing";
  if (feature.frequent_category_count > 0) {
    if (feature.group_count > 1 || feature.has_missing) return std::nullopt;
    return "it has only one value";
  }
  const std::string reason = fmt::format("no category has {} rows or more", min_category_rows);
  if (const auto suggestion = is_textual(feature.type) ? suggest_cast(categories) : std::nullopt) {
    return reason + "; " + *suggestion;
  }
  return feature.has_missing ? std::nullopt : std::optional(reason);
}

void assign_category_groups(const Dictionary& categories, const ColumnStats& stats,
                            uint64_t min_category_rows, UsedFeature& feature,
                            Feature& model_feature) {
  TrackedVector<uint32_t> frequent_codes;
  for (uint32_t code = 0; code < categories.size(); ++code) {
    if (categories.size() <= kMaxUnpooledCategoryCount ||
        stats.code_counts[code] >= min_category_rows) {
      frequent_codes.push_back(code);
    }
  }
  feature.frequent_category_count = static_cast<uint32_t>(frequent_codes.size());
  model_feature.has_infrequent_categories = frequent_codes.size() < categories.size();
  feature.group_count = feature.frequent_category_count +
                        static_cast<uint32_t>(model_feature.has_infrequent_categories);
  feature.code_to_group = recode_in_canonical_order(
      categories, feature.type, std::move(frequent_codes), model_feature.categories);
}

void prepare_features(const TrainingConfig& config, ThreadPool& thread_pool, TrainingSet& set,
                      Model& model) {
  std::vector<Field> fields(config.features.size());
  std::ranges::transform(config.features, fields.begin(), &InputColumn::field);
  const std::vector<ColumnStats> stats = compute_column_stats(set.rows, fields, thread_pool);
  model.features.resize(config.features.size());
  for (size_t i = 0; i < config.features.size(); ++i) {
    const InputColumn& input = config.features[i];
    Feature& model_feature = model.features[i];
    static_cast<Column&>(model_feature) = input;
    model_feature.is_categorical = input.is_categorical;
    model_feature.missing_count = stats[i].missing_count;

    UsedFeature feature;
    feature.model_feature_index = static_cast<uint16_t>(i);
    feature.field = input.field;
    feature.type = input.type;
    feature.has_missing = stats[i].missing_count > 0;
    feature.range = stats[i].range;
    uint32_t distinct_count = 0;  // For a numeric feature, this is capped at 2.
    if (input.is_categorical) {
      const Dictionary& categories = set.rows.dictionary(input.field);
      const uint64_t min_category_rows = config.options.min_category_rows;
      assign_category_groups(categories, stats[i], min_category_rows, feature, model_feature);
      if (auto reason = get_exclusion_reason(feature, categories, min_category_rows)) {
        model.excluded_columns.push_back({input.name, *reason});
      }
      distinct_count = feature.group_count;
    } else if (stats[i].missing_count < set.size()) {
      model_feature.range = feature.range;
      distinct_count = feature.range.min < feature.range.max ? 2 : 1;
    }
    set.used_feature_indices.push_back(static_cast<uint16_t>(set.features.size()));
    if (distinct_count + static_cast<uint32_t>(feature.has_missing) > 1) {
      set.features.push_back(std::move(feature));
    }
  }
}

// Returns get_value(row) for every row.
template <typename T, typename GetValue>
TrackedVector<T> extract_column(const RowBuffer& rows, ThreadPool& thread_pool,
                                GetValue get_value) {
  constexpr size_t kTaskRowCount = 1 << 16;
  TrackedVector<T> values(rows.size());
  const auto extract_rows = [&](size_t task) {
    const size_t end = std::min((task + 1) * kTaskRowCount, rows.size());
    for (size_t row = task * kTaskRowCount; row < end; ++row) {
      values[row] = static_cast<T>(get_value(rows.row(row)));
    }
  };
  thread_pool.run(rows.size() / kTaskRowCount + 1,
                  parallel_if(rows.size() >= kMinParallelValueCount), extract_rows);
  return values;
}

TrackedVector<double> extract_double_column(const RowBuffer& rows, const Field& field,
                                            ThreadPool& thread_pool) {
  return extract_column<double>(
      rows, thread_pool, [&](const char* row) { return decode_double_key(field.get_key(row)); });
}

void prepare_labels(const TrainingConfig& config, ThreadPool& thread_pool, TrainingSet& set,
                    Model& model) {
  const Dictionary& labels = set.rows.dictionary(config.target.field);
  TrackedVector<uint32_t> codes(labels.size());
  std::iota(codes.begin(), codes.end(), 0);
  const TrackedVector<uint32_t> code_to_label =
      recode_in_canonical_order(labels, config.target.type, std::move(codes), model.labels);
  set.class_count = labels.size();
  set.labels = extract_column<uint16_t>(set.rows, thread_pool, [&](const char* row) {
    return code_to_label[config.target.field.get_key(row)];
  });
}

void apply_class_weights(const TrainingConfig& config, const Dictionary& labels, TrainingSet& set) {
  std::vector<double> class_weights(set.class_count, 1);
  for (const auto& [name, weight] : config.class_weight) {
    if (const auto label = labels.find(name)) class_weights[*label] = weight;
  }
  if (config.options.balances_classes) {
    std::vector<double> row_counts(set.class_count);
    for (const uint16_t label : set.labels) ++row_counts[label];
    for (size_t label = 0; label < row_counts.size(); ++label) {
      class_weights[label] =
          static_cast<double>(set.size()) / (set.class_count * row_counts[label]);
    }
  }
  set.weights.resize(set.size(), 1);
  // The learners require positive weights, so the product must not underflow to 0.
  for (size_t row = 0; row < set.size(); ++row) {
    set.weights[row] = std::max(set.weights[row] * class_weights[set.labels[row]],
                                std::numeric_limits<double>::denorm_min());
  }
}

}  // namespace

TrackedVector<RowIndex> TrainingSet::list_all_rows() const {
  TrackedVector<RowIndex> row_indices(size());
  std::iota(row_indices.begin(), row_indices.end(), 0);
  return row_indices;
}

TrainingSet build_training_set(const RowCollector& collector, ThreadPool& thread_pool,
                               Model& model) {
  const TrainingConfig& config = collector.config();
  TrainingSet set{collector.rows()};
  prepare_features(config, thread_pool, set, model);
  for (UsedFeature& feature : set.features) {
    if (feature.group_count <= kMaxBins) continue;
    feature.row_groups = extract_column<uint32_t>(
        set.rows, thread_pool, [&](const char* row) { return feature.get_category_group(row); });
  }
  if (config.task == Task::kClassification) {
    prepare_labels(config, thread_pool, set, model);
  } else {
    set.targets = extract_double_column(set.rows, config.target.field, thread_pool);
  }
  if (config.weight) {
    set.weights = extract_double_column(set.rows, config.weight->field, thread_pool);
  }
  if (config.options.balances_classes || !config.class_weight.empty()) {
    apply_class_weights(config, model.labels, set);
  }
  if (std::ranges::all_of(set.weights, [](double weight) { return weight == 1; })) {
    set.weights = {};
  }
  return set;
}

}  // namespace dtree
