// The options of the training aggregates. docs/reference.md describes each of them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/limits.h"
#include "model/model.h"

namespace dtree {

enum class Loss : uint8_t { kSquaredError, kAbsoluteError, kQuantile, kPoisson };
std::string_view get_name(Loss loss);

// A field without a comment holds the option of the same name.
// NOLINTNEXTLINE(misc-no-recursion): a candidate has no candidates to copy
struct Options {
  Method method = Method::kTree;
  Criterion criterion = Criterion::kGini;

  int max_depth = kMaxDepth;
  bool has_max_depth = false;  // This is true if the option was set or tuned, even to kMaxDepth.
  // These two are row counts or, below 1, fractions of the rows. See resolve_row_count.
  double min_samples_split = 2;
  double min_samples_leaf = 1;  // For an ensemble, 0 means that its default is not computed yet.
  std::optional<uint64_t> max_leaf_nodes;
  double min_impurity_decrease = 0;
  double ccp_alpha = 0;
  bool prunes_by_cv = false;    // This is true for "ccp_alpha": "cv".
  bool has_size_limit = false;  // This is true if any of the limits above was set or tuned.
  // Automatic sizing (see tree_grid.h) subtracts this multiple of the expected gain of a random
  // split from the gain of a categorical split. Users cannot set it.
  double cardinality_penalty_factor = 0;

  // These apply to ensembles. The defaults of the optional ones depend on the training set.
  std::optional<uint32_t> n_trees;
  static constexpr double kSquareRoot = -1;
  std::optional<double> max_features;  // This is a count, a fraction below 1, or kSquareRoot.
  std::optional<double> subsample;
  uint32_t max_bins = 255;
  std::optional<double> learning_rate;
  std::optional<double> l2;
  bool early_stopping = true;
  Loss loss = Loss::kSquaredError;
  double quantile = 0.5;
  std::map<std::string, int> monotone;  // A column maps to 1 (increasing), -1 (decreasing) or 0.

  std::optional<std::vector<std::string>> features;
  std::vector<std::string> exclude;
  std::vector<std::string> categorical;
  uint64_t min_category_rows = 5;

  std::optional<std::string> weight;
  bool balances_classes = false;  // This is true for "class_weight": "balanced".
  std::map<std::string, double> class_weight;

  std::optional<uint32_t> cv;
  Metric metric = Metric::kBrier;
  std::optional<std::string> cv_time;
  std::optional<std::string> cv_group;
  bool is_cv_requested = false;  // This is true if "cv", "metric" or "tune" was set.

  bool has_fold_column() const { return cv_time || cv_group; }

  // There is one candidate for each combination of the values in "tune".
  std::vector<Options> candidates;
  // In a candidate, this JSON object holds its values from "tune".
  std::string tuned_options = "{}";

  uint64_t seed = 0;

  // This JSON object holds the user's options and the fixed defaults, in canonical form.
  std::string effective_options;
};

Options parse_options(Task task, std::string_view json);

// Returns a value below 1 as that fraction of `row_count`, rounded up, and any other unchanged.
int64_t resolve_row_count(double count_or_fraction, size_t row_count);

// Returns the JSON `object` with each member of `changes` set, or removed if its value is null.
std::string merge_json_objects(const std::string& object, const std::string& changes);
// Returns the JSON `object` with `numbers` set. An integral number is written as an integer.
std::string set_json_numbers(const std::string& object,
                             const std::map<std::string, double>& numbers);

}  // namespace dtree
