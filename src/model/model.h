// The in-memory model: its features, its trees and its training metadata. All its text is UTF-8.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/column.h"
#include "data/dictionary.h"
#include "model/cv_record.h"
#include "model/feature.h"
#include "model/tree.h"

namespace dtree {

// The enumerator values of these four types are part of the stored format.
enum class Task : uint8_t { kClassification = 0, kRegression = 1 };
enum class Method : uint8_t { kTree = 0, kForest = 1, kBoost = 2 };
// The link function maps a prediction to a raw score. For example, kLogit gives the log-odds.
enum class Link : uint8_t { kIdentity = 0, kLogit = 1, kSoftmax = 2, kLog = 3, kLog1p = 4 };
enum class Criterion : uint8_t { kGini = 0, kEntropy = 1, kSquaredError = 2 };

// The properties of a method that code outside training depends on. A new method adds a row here.
struct MethodTraits {
  std::string_view name;
  // The model has any number of trees, and is encoded with statistics for their leaves only.
  bool is_ensemble;
  // Leaves hold increments of a raw score, to which the inverse link is applied. Otherwise they
  // hold predictions.
  bool has_score_leaves;
  // The prediction is a mean over the trees, weighted by Tree::weight.
  bool averages_trees;
};

constexpr auto kMethodTraits = std::to_array<MethodTraits>({
    {.name = "tree", .is_ensemble = false, .has_score_leaves = false, .averages_trees = false},
    {.name = "forest", .is_ensemble = true, .has_score_leaves = false, .averages_trees = true},
    {.name = "boost", .is_ensemble = true, .has_score_leaves = true, .averages_trees = false},
});

constexpr const MethodTraits& get_traits(Method method) {
  return kMethodTraits.at(static_cast<size_t>(method));
}
constexpr std::string_view get_name(Method method) { return get_traits(method).name; }

std::string_view get_name(Task task);
std::string_view get_name(Link link);
std::string_view get_name(Criterion criterion);

// A column of the training rows that was not used as a feature.
struct ExcludedColumn {
  std::string column;
  std::string reason;
};

// Formats the columns as `"name" (reason), "name" (reason)`.
std::string format_excluded_columns(const std::vector<ExcludedColumn>& excluded_columns);

// A binary classifier predicts `label` if the probability of that label is at least `probability`.
struct DecisionThreshold {
  uint32_t label;
  double probability;
};

// Tree outputs are summed in groups of this size, and then the groups are summed. to_sql nests its
// sums in the same way, so it gives identical results within PostgreSQL's expression depth limit.
constexpr size_t kTreesPerSumGroup = 256;

struct Prediction {
  std::span<const ClassProbability> probabilities;  // This is empty for a regressor.
  double value;                                     // This is 0 for a classifier.
};

// A model computes get_output_count() raw scores per row, which are called its outputs:
//
//   raw score = base score + (sum of the leaf outputs of its trees) / total tree weight
//
// apply_inverse_link converts the raw scores to a Prediction. Throughout, a `uint32_t label` is an
// index into `labels`.
struct Model {
  Task task = Task::kClassification;
  Method method = Method::kTree;
  Criterion criterion = Criterion::kGini;
  Column target;
  Dictionary labels;  // These are sorted by is_canonically_less. A regressor has none.
  std::vector<Feature> features;
  std::vector<Tree> trees;
  Link link = Link::kIdentity;
  std::vector<double> base_scores;  // A boosted model has one per output, and others have none.
  std::optional<DecisionThreshold> decision_threshold;

  uint64_t row_count = 0;
  uint64_t skipped_row_count = 0;  // These rows had a missing target.
  // If either of these is true, a leaf probability is not the class's fraction of the leaf's rows.
  bool is_weighted = false;
  bool is_smoothed = false;  // See shrinkage.h.
  // The model comes from XGBoost or LightGBM, which do not record the SQL types of columns.
  bool is_imported = false;
  std::vector<ExcludedColumn> excluded_columns;
  std::string options;  // This JSON object holds the effective training options.
  std::optional<CvRecord> cv;
  std::string oob_metrics;  // This JSON object holds a forest's out-of-bag metrics, or is empty.

  bool is_classifier() const { return task == Task::kClassification; }

  const MethodTraits& traits() const { return get_traits(method); }
  bool is_ensemble() const { return traits().is_ensemble; }
  // Returns true if nodes predict Tree::probabilities rather than NodeStats::value.
  bool has_node_probabilities() const { return is_classifier() && !traits().has_score_leaves; }
  // Returns true if `tree` has statistics for all nodes, and false if only for its leaves. The
  // latter applies to an ensemble that was just trained or imported: see node_stats.h.
  bool has_split_stats(const Tree& tree) const { return !is_ensemble() || tree.has_derived_stats; }

  // Returns the number of raw scores per row. A binary classifier has one, for its second label,
  // unless its link is kSoftmax.
  size_t get_output_count() const {
    return link == Link::kSoftmax || labels.size() > 2 ? labels.size() : 1;
  }
  size_t get_output_index(uint32_t label) const { return get_output_count() > 1 ? label : 0; }
  // Returns -1 for the first label of a binary logit model, whose log-odds are the negated score.
  double get_output_sign(uint32_t label) const {
    return link == Link::kLogit && is_classifier() && label == 0 ? -1 : 1;
  }
  double get_base_score(size_t output_index) const {
    return base_scores.empty() ? 0 : base_scores[output_index];
  }
  // Returns the divisor of the summed leaf outputs, which is 1 for a boosted model.
  double compute_total_tree_weight() const;
  // Returns true if each leaf adds to several outputs. Otherwise it adds get_leaf_output() to the
  // output Tree::output_index.
  bool has_multi_output_leaves() const { return has_node_probabilities() && labels.size() > 2; }
  // Returns the tree's weight times the leaf's value, or times its probability of the last label.
  double get_leaf_output(const Tree& tree, NodeIndex leaf_index) const {
    return tree.weight * (has_node_probabilities()
                              ? tree.get_probability(leaf_index, labels.size() - 1)
                              : tree.stats[leaf_index].value);
  }

  uint32_t predict_label(std::span<const ClassProbability> probabilities) const {
    if (!decision_threshold) return argmax_class(probabilities);
    const bool meets_threshold = find_probability(probabilities, decision_threshold->label) >=
                                 decision_threshold->probability;
    return meets_threshold ? decision_threshold->label : 1 - decision_threshold->label;
  }
  uint32_t get_node_label(const Tree& tree, NodeIndex node_index) const {
    return predict_label(tree.probabilities[node_index]);
  }

  // Returns the label that the node predicts or, in a multiclass boosted model, the label that
  // `tree` scores. Other models have no label to display.
  std::optional<std::string_view> get_displayed_label(const Tree& tree,
                                                      NodeIndex node_index) const {
    if (!has_node_probabilities() && link != Link::kSoftmax) return std::nullopt;
    return labels[has_node_probabilities() ? get_node_label(tree, node_index) : tree.output_index];
  }
  Prediction get_node_prediction(const Tree& tree, NodeIndex node_index) const {
    return has_node_probabilities() ? Prediction{tree.probabilities[node_index], 0}
                                    : Prediction{{}, tree.stats[node_index].value};
  }

  // Returns the target in the form of a feature, so that it can be read from a row or plotted. A
  // classifier's labels become its categories.
  Feature make_target_feature() const;

  // Returns, for each feature, whether any split uses it.
  std::vector<bool> find_used_features() const;
  // Returns each feature's fraction of the total weighted gain of all splits.
  std::vector<double> compute_importances() const;

  // These look up arguments of SQL functions, and throw a user-facing Error if there is no match.
  const Tree& get_tree(int64_t tree_index) const;
  const Tree& get_single_tree(std::string_view function_name) const;
  size_t get_feature_index(std::string_view name) const;
  uint32_t get_label_index(std::string_view label) const;

  size_t get_memory_size() const;
};

// Removes the range and the categories of each feature that no split uses. They are values from
// the training rows, and no prediction depends on them.
void clear_unused_feature_values(Model& model);

// Returns the classifier `model` with a DecisionThreshold, and without the stored metrics that the
// threshold invalidates. Throws if it has more than 2 classes or `probability` is not in [0, 1].
Model apply_decision_threshold(Model model, uint32_t label, double probability);

}  // namespace dtree
