#include "io/sql_condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "data/value_format.h"

namespace dtree {
namespace {

bool can_be_nan(ColumnType type) { return is_float(type) || type == ColumnType::kNumeric; }

// The constant has the column's type, or converts to it exactly, so that an index can be used.
std::string format_sql_constant(ColumnType type, std::string_view text) {
  const std::string quoted = quote_literal_text(text, true);
  switch (type) {
    case ColumnType::kReal: return quoted + "::real";
    // A cast to money uses the number of fractional digits of lc_monetary, whereas the model always
    // assumes two. The factor compensates for the difference.
    case ColumnType::kMoney:
      return fmt::format("({} * 10.0 ^ (2 - scale(0::money::numeric)))::money", text);
    case ColumnType::kDate: return "date " + quoted;
    case ColumnType::kTimestamp: return "timestamp " + quoted;
    case ColumnType::kTimestampTz: return "timestamptz " + quoted;
    case ColumnType::kTime: return "time " + quoted;
    case ColumnType::kInterval: return "interval " + quoted;
    default: {
      const bool is_numeric_literal =
          text.find_first_not_of("0123456789.e+-") == std::string_view::npos;
      return is_number(type) && is_numeric_literal ? std::string(text) : quoted;
    }
  }
}

std::string format_sql_category_test(const Feature& feature, std::string column,
                                     const Condition& condition) {
  // Text must be compared byte for byte, whatever the column's type and collation. The default
  // collation is always deterministic and, unlike "C", leaves an ordinary index usable.
  if (feature.type_name == "citext") column += "::text";
  if (feature.type == ColumnType::kText || feature.type == ColumnType::kChar) {
    column += " COLLATE \"default\"";
  }
  std::vector<std::string> constants;
  constants.reserve(condition.categories.size());
  for (const uint32_t code : condition.categories) {
    constants.push_back(format_sql_constant(feature.type, feature.categories[code]));
  }
  if (constants.size() == 1) {
    return fmt::format("{} {} {}", column, condition.is_inclusion_list ? "=" : "<>", constants[0]);
  }
  return fmt::format("{} {}IN ({})", column, condition.is_inclusion_list ? "" : "NOT ",
                     fmt::join(constants, ", "));
}

// Returns the largest double that rounds to a real whose key is at most `real_key`. A column of any
// numeric type can be compared with it, whereas casting the column to real could overflow.
double find_largest_double_rounding_to(Key real_key) {
  if (is_infinite(ColumnType::kReal, real_key)) return real_key > 0 ? HUGE_VAL : -0x1.ffffffp127;
  const double next_real = std::min<double>(decode_real_key(real_key + 1), 0x1p128);
  const double midpoint = (decode_real_key(real_key) + next_real) / 2;
  return real_key % 2 == 0 ? midpoint : std::nextafter(midpoint, -HUGE_VAL);
}

std::string format_imported_bound(const Feature& feature, Key key) {
  return fmt::format("'{}'::float8", format_float(feature.type == ColumnType::kReal
                                                      ? find_largest_double_rounding_to(key)
                                                      : decode_double_key(key)));
}

// Returns the tests that a non-missing value must pass. The list is empty if all values pass.
std::vector<std::string> format_value_tests(const Feature& feature, bool is_imported,
                                            const std::string& column, const Condition& condition) {
  if (condition.allows_every_value(feature)) return {};
  if (feature.type == ColumnType::kBoolean) {
    return {condition.is_satisfied_by(feature, find_category(feature, "true")) ? column
                                                                               : "NOT " + column};
  }
  if (feature.is_categorical) return {format_sql_category_test(feature, column, condition)};
  // An integer threshold of 50.5 is written as 50, because PostgreSQL would otherwise compare as
  // numeric and could not use an index.
  const auto format_bound = [&](Threshold threshold) {
    if (!is_imported || !is_float(feature.type))
      return format_sql_constant(feature.type, format_value(feature.type, threshold.key));
    return format_imported_bound(feature, threshold.key);
  };
  std::vector<std::string> tests;
  if (condition.lower_bound)
    tests.push_back(fmt::format("{} > {}", column, format_bound(*condition.lower_bound)));
  if (condition.upper_bound)
    tests.push_back(fmt::format("{} <= {}", column, format_bound(*condition.upper_bound)));
  return tests;
}

}  // namespace

std::string format_sql_condition(const RuleFormatter& formatter, const Condition& condition,
                                 bool handles_nan) {
  const Feature& feature = formatter.model().features[condition.feature_index];
  const bool is_imported = formatter.model().is_imported;
  std::string column = formatter.get_feature_name(condition.feature_index);
  if (const auto missing_range = feature.missing_value_range) {
    column = fmt::format("CASE WHEN {0} <= {1} OR {0} > {2} THEN {0} END", column,
                         format_imported_bound(feature, missing_range->min - 1),
                         format_imported_bound(feature, missing_range->max));
  }
  const std::string_view nan = is_imported ? "'NaN'::float8" : "'NaN'";
  const bool must_test_nan = handles_nan && can_be_nan(feature.type);
  const bool allows_some_value = condition.allows_some_value(feature);
  // PostgreSQL sorts NaN above every number, but a tree treats it as missing.
  const bool nan_satisfies_tests =
      allows_some_value && !condition.upper_bound && !condition.is_inclusion_list;

  std::vector<std::string> alternatives;
  if (allows_some_value) {
    std::vector<std::string> tests = format_value_tests(feature, is_imported, column, condition);
    if (must_test_nan && nan_satisfies_tests && !condition.allows_missing) {
      tests.push_back(fmt::format("{} < {}", column, nan));
    }
    if (tests.empty()) tests.push_back(column + " IS NOT NULL");
    alternatives.push_back(fmt::to_string(fmt::join(tests, " AND ")));
  }
  if (condition.allows_missing) {
    alternatives.push_back(column + " IS NULL");
    if (must_test_nan && !nan_satisfies_tests)
      alternatives.push_back(fmt::format("{} = {}", column, nan));
  }
  if (alternatives.size() > 1) return fmt::format("({})", fmt::join(alternatives, " OR "));
  return alternatives.empty() ? "false" : alternatives[0];
}

std::string format_sql_rule(const RuleFormatter& formatter, std::span<const Condition> conditions) {
  std::string rule;
  for (const Condition& condition : conditions) {
    rule += (rule.empty() ? "" : " AND ") + format_sql_condition(formatter, condition);
  }
  return rule.empty() ? "true" : rule;
}

}  // namespace dtree
