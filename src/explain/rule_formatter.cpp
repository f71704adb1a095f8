#include "explain/rule_formatter.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "common/error.h"
#include "data/value_format.h"

namespace dtree {
namespace {

constexpr size_t kMaxListedCategories = 10;

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

std::string quote_if_has_control_characters(std::string_view text) {
  return std::ranges::any_of(text, is_control) ? quote_literal_text(text, false)
                                               : std::string(text);
}

std::string format_signed(double value) {
  return (value < 0 ? "" : "+") + format_rounded(value + 0.0, 3);
}

std::vector<uint32_t> compute_complement(const std::vector<uint32_t>& codes,
                                         uint32_t category_count) {
  std::vector<uint32_t> others;
  for (uint32_t code = 0; code < category_count; ++code) {
    if (!std::ranges::binary_search(codes, code)) others.push_back(code);
  }
  return others;
}

}  // namespace

RuleFormatter::RuleFormatter(const Model& model, const TextStyle& style)
    : model_(model),
      is_unicode_(style.is_unicode),
      escapes_text_(style.escapes_text),
      target_name_(style.quote_name(model.target.name)) {
  for (const Feature& feature : model.features)
    feature_names_.push_back(style.quote_name(feature.name));
}

std::string RuleFormatter::format_traversed_condition(const Condition& condition, Route route,
                                                      ListLength length) const {
  if (route == Route::kMissing) {
    const std::string& column = get_feature_name(condition.feature_index);
    const Feature& feature = model_.features[condition.feature_index];
    const auto missing_range = feature.missing_value_range;
    if (!missing_range) return column + " IS NULL";
    return fmt::format(
        "coalesce({0}, {1}) = {1}", column,
        format_value(feature.type, std::midpoint(missing_range->min, missing_range->max)));
  }
  return format_value_test(condition, route == Route::kOther, length);
}

std::string RuleFormatter::format_condition(const Condition& condition, ListLength length) const {
  const Feature& feature = model_.features[condition.feature_index];
  const std::string null_test = format_traversed_condition(condition, Route::kMissing, length);
  if (!condition.allows_some_value(feature)) return condition.allows_missing ? null_test : "never";
  const std::string text = format_value_test(condition, feature.has_infrequent_categories, length);
  return condition.allows_missing && feature.missing_count > 0
             ? fmt::format("{} OR {}", text, null_test)
             : text;
}

std::string RuleFormatter::format_rule(std::span<const Condition> conditions) const {
  std::vector<std::string> parts;
  for (const Condition& condition : conditions) {
    const Feature& feature = model_.features[condition.feature_index];
    const bool has_or = condition.allows_missing && feature.missing_count > 0 &&
                        condition.allows_some_value(feature);
    const std::string text = format_condition(condition, ListLength::kFull);
    parts.push_back(has_or && conditions.size() > 1 ? "(" + text + ")" : text);
  }
  return parts.empty() ? "always" : fmt::to_string(fmt::join(parts, " AND "));
}

std::string RuleFormatter::format_node_prediction(const Tree& tree, NodeIndex node) const {
  const std::string size_text = format_node_size(tree.stats[node]);
  if (model_.traits().has_score_leaves)
    return fmt::format("{} ({})", format_score_increment(tree, node), size_text);
  const bool is_weighted = model_.is_weighted || model_.is_ensemble();
  if (!model_.is_classifier()) {
    return fmt::format("{} = {} ({}mean of {})", target_name_,
                       format_regression_value(tree.stats[node].value),
                       model_.is_smoothed ? "smoothed "
                       : is_weighted      ? "weighted "
                                          : "",
                       size_text);
  }
  const uint32_t label = model_.get_node_label(tree, node);

  const std::string percent = format_percent(tree.get_probability(node, label));
  return fmt::format("{} = {} ({})", target_name_, format_label(label),
                     is_weighted || model_.is_smoothed
                         ? fmt::format("probability {}, from {}", percent, size_text)
                         : fmt::format("{} of {}", percent, size_text));
}

std::string RuleFormatter::format_score_increment(const Tree& tree, NodeIndex node) const {
  std::string score = "score " + format_signed(tree.stats[node].value);
  if (!model_.is_classifier()) return score;
  return fmt::format("{} for {}", score,
                     format_label(model_.link == Link::kLogit ? 1 : tree.output_index));
}

std::string RuleFormatter::format_label(uint32_t label) const {
  return quote_if_has_control_characters(model_.labels[label]);
}

std::string RuleFormatter::format_regression_value(double mean) const {
  const double standard_deviation = std::sqrt(model_.trees[0].stats[0].impurity);
  // This estimates the leading digits that all leaves share.
  const double common_digit_count =
      std::abs(mean) > standard_deviation ? std::log10(std::abs(mean) / standard_deviation) : 0;
  return format_rounded(mean, 4 + static_cast<int>(std::min(common_digit_count, 13.0)));
}

std::string RuleFormatter::format_explanation(const Tree& tree, const DecisionPath& path) const {
  std::vector<std::string> parts;
  for (const Condition& condition : merge_conditions(tree, path.steps)) {
    const auto step = std::ranges::find(
        path.steps, condition.feature_index,
        [&](const PathStep& path_step) { return tree.nodes[path_step.node].feature; });
    parts.push_back(format_traversed_condition(condition, step->route, ListLength::kShortened));
  }
  if (parts.empty()) parts.emplace_back("always");
  return fmt::format("{} {} {}", fmt::join(parts, " AND "), get_arrow(),
                     format_node_prediction(tree, path.leaf));
}

std::string RuleFormatter::format_explanation(const Prediction& prediction,
                                              std::span<const Reason> reasons) const {
  std::vector<std::string> parts;
  for (const auto& [feature, value_text, contribution] : reasons) {
    const ColumnType type = model_.features[feature].type;
    const std::string comparison =
        !value_text ? get_feature_name(feature) + " IS NULL"
                    : fmt::format("{} = {}", get_feature_name(feature),
                                  type == ColumnType::kBoolean
                                      ? *value_text
                                      : format_constant(type, truncate_text(*value_text)));
    parts.push_back(fmt::format("{} ({})", comparison, format_signed(contribution)));
  }
  if (parts.empty()) parts.emplace_back("baseline");
  const std::string prefix =
      fmt::format("{} {} {}", fmt::join(parts, ", "), get_arrow(), target_name_);
  if (!model_.is_classifier())
    return fmt::format("{} = {}", prefix, format_regression_value(prediction.value));
  const uint32_t label = model_.predict_label(prediction.probabilities);
  return fmt::format("{} = {} (probability {})", prefix, format_label(label),
                     format_percent(find_probability(prediction.probabilities, label)));
}

std::string RuleFormatter::format_constant(ColumnType type, std::string_view text) const {
  if (is_number(type)) return std::string(text);
  return escapes_text_ ? quote_literal_text(text, false) : fmt::format("'{}'", text);
}

std::string RuleFormatter::format_value_test(const Condition& condition, bool includes_other,
                                             ListLength length) const {
  const Feature& feature = model_.features[condition.feature_index];
  const std::string& column = get_feature_name(condition.feature_index);
  if (condition.allows_every_value(feature)) return column + " IS NOT NULL";
  if (feature.type == ColumnType::kBoolean) {
    return condition.is_satisfied_by(feature, find_category(feature, "true")) ? column
                                                                              : "NOT " + column;
  }
  if (feature.is_categorical) return format_category_test(condition, includes_other, length);

  const auto format_bound = [&](Threshold threshold) {
    return format_constant(feature.type, format_threshold(feature.type, threshold));
  };
  if (!condition.lower_bound)
    return fmt::format("{} <= {}", column, format_bound(*condition.upper_bound));
  if (!condition.upper_bound)
    return fmt::format("{} > {}", column, format_bound(*condition.lower_bound));
  return fmt::format("{} < {} <= {}", format_bound(*condition.lower_bound), column,
                     format_bound(*condition.upper_bound));
}

std::string RuleFormatter::format_category_test(const Condition& condition, bool includes_other,
                                                ListLength length) const {
  const Feature& feature = model_.features[condition.feature_index];
  const size_t category_count = feature.categories.size();
  const size_t excluded_count = condition.is_inclusion_list ? 0 : condition.categories.size();
  // `sex = 'male'` reads better than `sex <> 'female'`, so the list is inverted if the result is
  // equivalent and no longer.
  const bool is_inverted = !includes_other && excluded_count < category_count &&
                           category_count - excluded_count <= excluded_count;
  const bool is_inclusion = condition.is_inclusion_list || is_inverted;
  const std::vector<uint32_t> codes =
      is_inverted ? compute_complement(condition.categories, feature.categories.size())
                  : condition.categories;

  const size_t listed_count =
      length == ListLength::kShortened && codes.size() > kMaxListedCategories + 1
          ? kMaxListedCategories
          : codes.size();
  std::string list;
  for (size_t i = 0; i < listed_count; ++i) {
    if (i > 0) list += ", ";
    list += format_constant(feature.type, feature.categories[codes[i]]);
  }
  if (listed_count < codes.size()) list += fmt::format(" and {} more", codes.size() - listed_count);
  const std::string& column = get_feature_name(condition.feature_index);
  if (codes.size() == 1) return fmt::format("{} {} {}", column, is_inclusion ? "=" : "<>", list);
  return fmt::format("{} {} ({})", column, is_inclusion ? "IN" : "NOT IN", list);
}

std::string quote_literal_text(std::string_view text, bool for_sql) {
  const bool needs_escapes =
      std::ranges::any_of(text, [&](char c) { return is_control(c) || (for_sql && c == '\\'); });
  std::string quoted = needs_escapes ? "E'" : "'";
  for (const char c : text) {
    if (is_control(c)) {
      quoted += c == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      quoted.append(c == '\'' || (needs_escapes && c == '\\') ? 2 : 1, c);
    }
  }
  return quoted + "'";
}

std::string format_row_count(uint64_t row_count) {
  return fmt::format("{} row{}", row_count, row_count == 1 ? "" : "s");
}

std::string format_node_size(const NodeStats& stats) {
  return stats.sample_count > 0 ? format_row_count(stats.sample_count)
                                : "weight " + format_rounded(stats.weight, 3);
}

std::string format_percent(double fraction) {
  const double margin = std::min(fraction, 1 - fraction) * 100;
  int decimal_count = 0;
  for (double rounding_margin = 0.5; margin > 0 && margin <= rounding_margin && decimal_count < 8;
       rounding_margin /= 10) {
    ++decimal_count;
  }
  return fmt::format("{:.{}f}%", fraction * 100, decimal_count);
}

std::string format_rounded(double value, int digit_count) {
  const double magnitude = std::abs(value);
  if (magnitude < 1e15 && magnitude >= std::pow(10.0, digit_count))
    return format_float(std::round(value));
  const std::string text = fmt::format("{:.{}e}", value, digit_count - 1);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return format_float(value);
}

}  // namespace dtree
