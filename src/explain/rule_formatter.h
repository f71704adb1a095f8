// Formats conditions and predictions as text for people. For executable SQL, see
// io/sql_condition.h.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "explain/condition.h"
#include "model/model.h"

namespace dtree {

struct TextStyle {
  // Quotes a column name if SQL requires it.
  std::function<std::string(std::string_view)> quote_name;
  // This is false if the server encoding has no arrows or box-drawing characters.
  bool is_unicode = true;
  // If this is false, text constants are put in quotes without escaping.
  bool escapes_text = true;
};

// Selects whether a long list of categories is abbreviated.
enum class ListLength : bool { kShortened, kFull };

// A feature's value in a row, and its contribution to the prediction.
struct Reason {
  size_t feature_index;
  std::optional<std::string> value;
  double contribution;
};

class RuleFormatter {
 public:
  // `model` must outlive the formatter.
  RuleFormatter(const Model& model, const TextStyle& style);

  const Model& model() const { return model_; }
  bool is_unicode() const { return is_unicode_; }
  // Returns the name as quoted by TextStyle::quote_name.
  const std::string& get_feature_name(size_t feature) const { return feature_names_[feature]; }
  std::string_view get_arrow() const { return is_unicode_ ? "→" : "->"; }

  // Formats only the part of `condition` that a row with this `route` satisfied.
  std::string format_traversed_condition(const Condition& condition, Route route,
                                         ListLength length) const;
  // Formats all of `condition`. The text covers missing values and unlisted categories only if the
  // feature had such values in training.
  std::string format_condition(const Condition& condition, ListLength length) const;
  std::string format_rule(std::span<const Condition> conditions) const;

  // Returns text such as `approved = true (98% of 412 rows)`.
  std::string format_node_prediction(const Tree& tree, NodeIndex node) const;
  // Formats a regression value with enough digits to distinguish the leaves.
  std::string format_regression_value(double mean) const;
  // Returns text such as `score +0.12 for true` for a node of a boosted tree.
  std::string format_score_increment(const Tree& tree, NodeIndex node) const;

  std::string format_explanation(const Tree& tree, const DecisionPath& path) const;
  // Explains an ensemble's prediction, as in `income = 52000 (+1.2), age = 31 (-0.4) → approved =
  // true (probability 91%)`.
  std::string format_explanation(const Prediction& prediction,
                                 std::span<const Reason> reasons) const;

 private:
  std::string format_label(uint32_t label) const;
  std::string format_constant(ColumnType type, std::string_view text) const;
  // `includes_other` is true if the text must also cover infrequent and unseen categories.
  std::string format_value_test(const Condition& condition, bool includes_other,
                                ListLength length) const;
  std::string format_category_test(const Condition& condition, bool includes_other,
                                   ListLength length) const;

  const Model& model_;
  bool is_unicode_;
  bool escapes_text_;
  std::vector<std::string> feature_names_;
  std::string target_name_;
};

// Returns `text` as a quoted literal. With `for_sql`, the literal has the same value under either
// setting of standard_conforming_strings.
std::string quote_literal_text(std::string_view text, bool for_sql);

// Returns text such as `412 rows`.
std::string format_row_count(uint64_t row_count);
// Formats the node's row count, or its weight if an imported model has no count.
std::string format_node_size(const NodeStats& stats);
// Adds decimals so that only 0 and 1 appear as 0% and 100%.
std::string format_percent(double fraction);
// Rounds to `digit_count` significant digits, but keeps all digits before the decimal point.
std::string format_rounded(double value, int digit_count);

}  // namespace dtree
