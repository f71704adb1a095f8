// The attributes that XGBoost's language bindings store in addition to the trees.
#pragma once

#include "io/importer.h"
#include "io/json_document.h"

namespace dtree {

class XgboostAttributes {
 public:
  XgboostAttributes(JsonCursor learner, const Importer& importer);

  // Returns the parameter `missing`, or NaN if it is absent. Only the scikit-learn interface of
  // XGBoost 1.x stores it and the class labels.
  double get_missing_marker() const;
  // Returns nullopt if the labels are absent, or if the estimator predicts the class codes.
  std::optional<CategoryList> read_class_labels() const;

  // Returns how many of the leading trees of `booster` take part in a prediction. Throws if that
  // is ambiguous and the option "n_trees" is absent.
  size_t select_tree_count(JsonCursor booster, size_t output_count) const;

 private:
  std::optional<JsonCursor> find_attribute(std::string_view key) const;
  std::optional<JsonCursor> find_estimator_field(std::string_view key) const;
  std::optional<size_t> get_best_round_count() const;
  size_t get_parallel_tree_count(JsonCursor booster, size_t output_count) const;
  size_t select_round_count(size_t round_count) const;

  const Importer& importer_;
  const std::optional<JsonCursor> attributes_;
  // This is the parsed attribute "scikit_learn", a JSON text that an estimator's save_model adds.
  std::optional<JsonDocument> estimator_;
};

}  // namespace dtree
