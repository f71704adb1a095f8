#include "train/ensemble_defaults.h"

#include <cmath>

#include "common/error.h"
#include "train/early_stopping.h"
#include "train/model_size_budget.h"

namespace dtree {
namespace {

// This total over all trees keeps a default model far below the size limits, and fast to load.
constexpr double kMaxDefaultLeafCount = 2e6;

// Converts a count, a fraction or Options::kSquareRoot to a count from 1 to `feature_count`.
double resolve_max_features(double max_features, double feature_count) {
  if (max_features == Options::kSquareRoot) max_features = std::floor(std::sqrt(feature_count));
  if (max_features < 1) max_features = std::floor(max_features * feature_count);
  return std::max(1.0, std::min(max_features, feature_count));
}

size_t choose_iteration_count(const Options& options, size_t row_count, size_t output_count) {
  const auto leaves_per_tree =
      static_cast<double>(options.max_leaf_nodes.value_or(1U << std::min(options.max_depth, 10)));
  const size_t max_tree_count = std::min(
      kMaxTrees, static_cast<size_t>(kMaxDefaultLeafCount / leaves_per_tree) + output_count);
  const size_t iteration_count = !options.early_stopping                 ? 100
                                 : row_count < kMinEarlyStoppingRowCount ? kFallbackIterationCount
                                                                         : 2000;
  return std::min(iteration_count, max_tree_count / output_count);
}

}  // namespace

void apply_forest_defaults(const TrainingSet& training_set, Options& options) {
  const uint32_t class_count = training_set.class_count;
  const auto feature_count = static_cast<double>(training_set.features.size());
  const uint32_t tree_count = options.n_trees.value_or(100);
  options.n_trees = tree_count;
  options.subsample = options.subsample.value_or(1);
  const double default_max_features =
      std::ceil(class_count > 0 ? 1.5 * std::sqrt(feature_count) : feature_count * 2 / 3);
  options.max_features =
      resolve_max_features(options.max_features.value_or(default_max_features), feature_count);
  // With two classes, leaves of one row make the probabilities too noisy.
  if (options.min_samples_leaf == 0)
    options.min_samples_leaf = class_count == 2 && training_set.size() >= 100 ? 2 : 1;

  if (options.has_size_limit) return;
  // A tree has two nodes per leaf, so this uses at most half of kMaxDecodedBytes.
  const double max_leaf_count =
      std::min(kMaxDefaultLeafCount,
               kMaxDecodedBytes / 4.0 / static_cast<double>(get_decoded_node_bytes(class_count)));
  const auto leaves_per_tree =
      std::max<uint64_t>(2, static_cast<uint64_t>(max_leaf_count) / tree_count);
  if (leaves_per_tree < training_set.size()) options.max_leaf_nodes = leaves_per_tree;
}

void apply_boosting_defaults(const TrainingSet& training_set, Options& options) {
  const size_t output_count = training_set.class_count > 2 ? training_set.class_count : 1;
  const auto row_count = static_cast<double>(training_set.size());
  const auto feature_count = static_cast<double>(training_set.features.size());
  if (!options.max_leaf_nodes && !options.has_max_depth)
    options.max_leaf_nodes = static_cast<uint64_t>(std::clamp(std::sqrt(row_count) / 4, 6.0, 63.0));
  if (options.min_samples_leaf == 0)
    options.min_samples_leaf = std::clamp(std::floor(row_count / 50), 1.0, 10.0);
  const uint32_t iteration_count =
      options.n_trees.value_or(choose_iteration_count(options, training_set.size(), output_count));
  options.n_trees = iteration_count;
  const double min_learning_rate = training_set.size() * output_count < 100'000 ? 0.05 : 0.1;
  options.learning_rate =
      options.learning_rate.value_or(std::clamp(10.0 / iteration_count, min_learning_rate, 0.3));
  options.subsample = options.subsample.value_or(row_count >= 100 && row_count < 10'000 ? 0.7 : 1);
  options.max_features = resolve_max_features(
      options.max_features.value_or(std::ceil(feature_count / 2)), feature_count);
  options.l2 = options.l2.value_or(3);

  if (iteration_count * output_count <= kMaxTrees) return;
  throw Error(ErrorCode::kLimitExceeded,
              R"(option "n_trees" is {}, which for {} classes requires more than {} trees)",
              iteration_count, output_count, kMaxTrees)
      .with_hint(R"(Set "n_trees" to at most {}.)", kMaxTrees / output_count);
}

}  // namespace dtree
