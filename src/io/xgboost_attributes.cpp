#include "io/xgboost_attributes.h"

#include <cmath>

#include "common/interrupt.h"
#include "common/limits.h"

namespace dtree {

XgboostAttributes::XgboostAttributes(JsonCursor learner, const Importer& importer)
    : importer_(importer), attributes_(learner.find("attributes")) {
  if (const auto json = find_attribute("scikit_learn"))
    estimator_.emplace(json->get_text(),
                       "attribute \"scikit_learn\" of the " + importer.description());
}

std::optional<JsonCursor> XgboostAttributes::find_attribute(std::string_view key) const {
  return attributes_ ? attributes_->find(key) : std::nullopt;
}

std::optional<JsonCursor> XgboostAttributes::find_estimator_field(std::string_view key) const {
  return estimator_ ? estimator_->root().find(key) : std::nullopt;
}

double XgboostAttributes::get_missing_marker() const {
  const auto marker = find_estimator_field("missing");
  return marker ? marker->get_double() : NAN;
}

// The estimator decodes its predictions with the label encoder "_le". Without an encoder it
// predicts the class codes, even if the training labels in "classes_" were booleans.
std::optional<CategoryList> XgboostAttributes::read_class_labels() const {
  const auto encoder = find_estimator_field("_le");
  const auto classes = encoder ? encoder->find("classes_") : find_estimator_field("classes_");
  if (!classes || classes->size() == 0) return std::nullopt;
  classes->check_size(1, kMaxClasses);
  CategoryList labels;
  if (classes->get_item(0).is_boolean()) labels.type = ColumnType::kBoolean;
  if (classes->get_item(0).is_number()) labels.type = ColumnType::kNumeric;
  labels.names = classes->map_items([&](JsonCursor label) {
    if (label.is_boolean() != (labels.type == ColumnType::kBoolean))
      label.reject_value(label.is_boolean() ? "a string or a number" : "a boolean");
    return labels.type == ColumnType::kNumeric ? label.format_number()
                                               : std::string(label.get_text());
  });
  if (labels.equals_codes() || (!encoder && labels.type == ColumnType::kBoolean))
    return std::nullopt;
  return labels;
}

std::optional<size_t> XgboostAttributes::get_best_round_count() const {
  const auto best_iteration = find_attribute("best_iteration");
  if (!best_iteration) return std::nullopt;
  return best_iteration->get_integer(0, INT32_MAX) + 1;
}

// Returns num_parallel_tree, the number of trees per output and round. Files store it from version
// 1.6, and for older files it is inferred.
size_t XgboostAttributes::get_parallel_tree_count(JsonCursor booster, size_t output_count) const {
  if (const auto stored = booster["gbtree_model_param"].find("num_parallel_tree"))
    return std::max<size_t>(1, stored->get_integer(0, INT32_MAX));
  if (output_count > 1) {
    // A round starts with all of its trees for class 0.
    const JsonCursor tree_classes = booster["tree_info"];
    size_t tree_count = 1;
    while (tree_count < tree_classes.size() &&
           tree_classes.get_item(tree_count).get_integer(0, INT32_MAX) == 0)
      poll_interrupts(++tree_count);
    return tree_count;
  }
  // The bindings store (best_iteration + 1) * num_parallel_tree under one of these keys.
  const auto best_round_count = get_best_round_count();
  for (const auto& limit : {find_attribute("best_ntree_limit"), find_attribute("best_ntreelimit"),
                            find_estimator_field("best_ntree_limit")}) {
    if (!limit || !best_round_count) continue;
    const size_t tree_count = limit->get_integer(1, INT32_MAX);
    if (tree_count % *best_round_count != 0)
      limit->reject_value(fmt::format("a multiple of {}", *best_round_count));
    return tree_count / *best_round_count;
  }
  return 1;  // XGBoost loads such a file with this default too.
}

// An early-stopped scikit-learn estimator predicts with the rounds up to "best_iteration", and a
// Python Booster predicts with all of them. The attribute also survives continued training, so
// in a Booster's file the later rounds may be either overfitted or intended.
size_t XgboostAttributes::select_round_count(size_t round_count) const {
  if (const auto requested = importer_.get_options().n_trees)
    return std::min(*requested, round_count);
  const size_t best_round_count = get_best_round_count().value_or(round_count);
  if (best_round_count >= round_count) return round_count;
  if (estimator_ && find_attribute("best_score")) return best_round_count;
  throw Error(
      ErrorCode::kInvalidArgument,
      "option \"n_trees\" is required: the {} has {} rounds, but its \"best_iteration\" is {}",
      importer_.description(), round_count, best_round_count - 1)
      .with_detail("The file does not record whether training continued after early stopping.")
      .with_hint(
          "Set \"n_trees\" to {} to stop at the best iteration, or to {} to use every round, as "
          "Booster.predict does.",
          best_round_count, round_count);
}

size_t XgboostAttributes::select_tree_count(JsonCursor booster, size_t output_count) const {
  const size_t tree_count = booster["trees"].size();
  if (const auto offsets = booster.find("iteration_indptr"); offsets && offsets->size() > 0) {
    return offsets->get_item(select_round_count(offsets->size() - 1))
        .get_integer(0, static_cast<int64_t>(tree_count));
  }
  // The last round is incomplete if training continued with another num_parallel_tree.
  const size_t trees_per_round = output_count * get_parallel_tree_count(booster, output_count);
  const size_t round_count = (tree_count + trees_per_round - 1) / trees_per_round;
  return std::min(tree_count, trees_per_round * select_round_count(round_count));
}

}  // namespace dtree
