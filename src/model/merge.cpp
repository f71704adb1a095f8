#include "model/merge.h"

#include "common/error.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/limits.h"
#include "model/renumber.h"
#include "model/validate.h"

namespace dtree {
namespace {

void check_property_equal(std::string_view property, std::string_view expected,
                          std::string_view actual) {
  if (expected == actual) return;
  throw Error(ErrorCode::kInvalidArgument, "the forests differ in {}: {} and {}", property,
              truncate_text(expected), truncate_text(actual))
      .with_hint("Train all forests on the same columns, with the same target.");
}

std::string format_feature_type(const Feature& feature) {
  return fmt::format("{}{}", get_name(feature.type),
                     feature.is_categorical && is_ordered(feature.type) ? " as categories" : "");
}

std::string format_decision_threshold(const Model& model) {
  if (!model.decision_threshold) return "none";
  return fmt::format("{} for {}", model.decision_threshold->probability,
                     model.labels[model.decision_threshold->label]);
}

std::string format_feature_name(const Model& model, size_t feature_index) {
  if (feature_index >= model.features.size()) return "none";
  return fmt::format("\"{}\"", model.features[feature_index].name);
}

// Throws unless `other` is a forest with the same target and features as `first`.
void check_mergeable(const Model& first, const Model& other) {
  if (other.method != Method::kForest) {
    throw Error(ErrorCode::kInvalidArgument,
                R"(dtree.merge requires forests, but a model's method is "{}")",
                get_name(other.method))
        .with_hint(R"(Train each model with "method": "forest".)");
  }
  check_property_equal("their task", get_name(first.task), get_name(other.task));
  check_property_equal("their target", first.target.name, other.target.name);
  check_property_equal("their target's type", get_name(first.target.type),
                       get_name(other.target.type));
  check_property_equal("their threshold", format_decision_threshold(first),
                       format_decision_threshold(other));
  for (size_t i = 0; i < std::max(first.features.size(), other.features.size()); ++i) {
    const std::string name = format_feature_name(first, i);
    check_property_equal(fmt::format("feature {}", i + 1), name, format_feature_name(other, i));
    check_property_equal("the type of " + name, format_feature_type(first.features[i]),
                         format_feature_type(other.features[i]));
  }
}

// Returns the union of `get_dictionary(forest)` over all forests, in canonical order for `type`.
template <typename DictionaryGetter>
Dictionary merge_dictionaries(const std::vector<Model>& forests, ColumnType type,
                              DictionaryGetter get_dictionary) {
  std::vector<std::string> texts;
  for (const Model& forest : forests)
    std::ranges::move(get_dictionary(forest).copy_texts(), std::back_inserter(texts));
  return sort_canonically(type, std::move(texts));
}

Feature merge_feature(const std::vector<Model>& forests, size_t feature_index) {
  Feature merged;
  static_cast<Column&>(merged) = forests[0].features[feature_index];
  merged.is_categorical = forests[0].features[feature_index].is_categorical;
  merged.categories = merge_dictionaries(
      forests, merged.type, [&](const Model& forest) -> auto& {
        return forest.features[feature_index].categories;
      });
  for (const Model& forest : forests) {
    const Feature& feature = forest.features[feature_index];
    merged.missing_count += feature.missing_count;
    merged.has_infrequent_categories |= feature.has_infrequent_categories;
    if (!feature.range) continue;
    const KeyRange range = merged.range.value_or(*feature.range);
    merged.range = {std::min(range.min, feature.range->min),
                    std::max(range.max, feature.range->max)};
  }
  return merged;
}

// Returns the options that have the same value in all forests, with "n_trees" set to the total.
std::string merge_options(const std::vector<Model>& forests, size_t tree_count) {
  Json common = Json::parse(forests[0].options);
  for (const Model& forest : forests) {
    const Json forest_options = Json::parse(forest.options);
    std::erase_if(common.members(), [&](const auto& option) {
      return forest_options.get_member(option.first) != option.second;
    });
  }
  common["n_trees"] = tree_count;
  return common.dump();
}

// Moves the trees of `forest` to `merged`, and translates their codes. A category that `forest`
// does not list is in none of its sets, so it goes right as it did before.
void move_trees(Model& forest, Model& merged) {
  CategoryRenumbering renumbering([&](size_t feature_index, uint32_t code) {
    return merged.features[feature_index].categories.add(
        forest.features[feature_index].categories[code]);
  });
  std::vector<uint32_t> label_map;
  for (const std::string& label : forest.labels.copy_texts())
    label_map.push_back(merged.labels.add(label));
  const double weight_scale =
      static_cast<double>(forest.row_count) / forest.compute_total_tree_weight();
  std::vector<ClassProbability> probabilities;
  for (Tree& tree : forest.trees) {
    check_for_interrupts();
    renumbering.apply(tree);
    const JaggedArray<ClassProbability> old_probabilities = std::exchange(tree.probabilities, {});
    for (size_t node_index = 0; node_index < old_probabilities.size(); ++node_index) {
      probabilities.assign(old_probabilities[node_index].begin(),
                           old_probabilities[node_index].end());
      for (ClassProbability& entry : probabilities) entry.label = label_map[entry.label];
      tree.probabilities.push_back(probabilities);
    }
    tree.weight *= weight_scale;
    merged.trees.push_back(std::move(tree));
  }
}

}  // namespace

Model merge_forest_models(std::vector<Model> forests) {
  size_t tree_count = 0;
  for (const Model& forest : forests) {
    check_for_interrupts();
    check_mergeable(forests[0], forest);
    tree_count += forest.trees.size();
  }
  if (forests.size() == 1) return std::move(forests[0]);

  const Model& first = forests[0];
  Model merged;
  merged.task = first.task;
  merged.method = Method::kForest;
  merged.criterion = first.criterion;
  merged.target = first.target;
  merged.decision_threshold = first.decision_threshold;
  merged.excluded_columns = first.excluded_columns;
  merged.options = merge_options(forests, tree_count);
  merged.labels = merge_dictionaries(
      forests, merged.target.type, [](const Model& forest) -> auto& { return forest.labels; });
  if (merged.decision_threshold && merged.labels.size() > 2) {
    throw Error(ErrorCode::kInvalidArgument,
                "the forests have a threshold, but the merged forest would have {} classes",
                merged.labels.size())
        .with_hint("A threshold requires two classes. Merge forests that have no threshold.");
  }
  if (tree_count > kMaxTrees || merged.labels.size() > kMaxClasses) {
    throw Error(
        ErrorCode::kLimitExceeded,
        "the merged forest would have {} trees and {} classes, but the limits are {} and {}",
        tree_count, merged.labels.size(), kMaxTrees, kMaxClasses)
        .with_hint("Merge fewer or smaller forests.");
  }
  for (size_t i = 0; i < first.features.size(); ++i) {
    check_for_interrupts();
    merged.features.push_back(merge_feature(forests, i));
  }
  for (Model& forest : forests) {
    merged.row_count += forest.row_count;
    merged.skipped_row_count += forest.skipped_row_count;
    merged.is_weighted |= forest.is_weighted;
    std::erase_if(merged.excluded_columns, [&](const ExcludedColumn& entry) {
      return std::ranges::count(forest.excluded_columns, entry.column, &ExcludedColumn::column) ==
             0;
    });
    move_trees(forest, merged);
  }
  // The summed row counts and the scaled tree weights can be out of range.
  validate_model(merged);
  return merged;
}

}  // namespace dtree
