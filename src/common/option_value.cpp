#include "common/option_value.h"

#include <algorithm>
#include <cmath>

namespace dtree {

Json parse_options_object(std::string_view text) {
  std::optional<Json> options = parse_json(text, "the options");
  // The text comes from a jsonb value, so only a number can make it invalid.
  if (!options) {
    throw Error(ErrorCode::kInvalidArgument,
                "argument \"options\" contains a number that is out of range for type double "
                "precision");
  }
  if (options->is_null()) return Json::Object();
  if (options->is_object()) return std::move(*options);
  throw Error(ErrorCode::kInvalidArgument, "argument \"options\" must be a JSON object, not {}",
              truncate_text(text))
      .with_hint(R"(Pass an object such as '{{"max_depth": 4}}'.)");
}

double coerce_to_number(const Json& value) {
  if (value.is_number()) return value.get_number();
  if (!value.is_string()) return NAN;
  const std::optional<Json> parsed = parse_json(value.get_string(), "the options");
  return parsed && parsed->is_number() ? parsed->get_number() : NAN;
}

bool OptionValue::parse_boolean() {
  if (equals("true") || equals("false")) value_ = equals("true");
  if (!value_.is_boolean()) reject("true or false");
  return value_.get_boolean();
}

double OptionValue::parse_number() const {
  const double number = coerce_to_number(value_);
  if (std::isnan(number)) reject("numbers");
  return number;
}

uint64_t OptionValue::parse_integer(double min, double max) {
  const double number = coerce_to_number(value_);
  if (!(number >= min && number <= max) || number != std::floor(number)) {
    const bool shows_max = max < kMaxOptionInteger || number > max;
    reject(shows_max ? fmt::format("integers from {} to {}", min, max)
                     : fmt::format("integers >= {}", min));
  }
  const auto integer = static_cast<uint64_t>(number);
  value_ = integer;
  return integer;
}

double OptionValue::parse_fraction(bool allows_one) {
  const double number = coerce_to_number(value_);
  if (!(number > 0 && (allows_one ? number <= 1 : number < 1)))
    reject(allows_one ? "numbers in (0, 1]" : "numbers in (0, 1)");
  value_ = number;
  return number;
}

double OptionValue::parse_nonnegative(std::string_view keywords) {
  const double number = coerce_to_number(value_) + 0.0;  // The addition turns -0.0 into 0.0.
  if (!(number >= 0)) reject(fmt::format("numbers >= 0{}", keywords));
  value_ = number;
  return number;
}

double OptionValue::parse_count_or_fraction(double min_count, std::string_view unit,
                                            std::string_view keywords) {
  const double number = coerce_to_number(value_);
  if (number > 0 && number < 1) return parse_fraction(/*allows_one=*/false);
  if (!(number >= min_count) || number != std::floor(number)) {
    reject(fmt::format("an integer >= {} ({} count) or a fraction in (0, 1){}", min_count, unit,
                       keywords));
  }
  return static_cast<double>(parse_integer(min_count));
}

std::string OptionValue::parse_column_name() const {
  if (!value_.is_string()) reject("column names, as JSON strings");
  return value_.get_string();
}

std::vector<std::string> OptionValue::parse_column_list() {
  if (value_.is_string()) value_ = Json::Array{value_};
  if (!value_.is_array() || !std::ranges::all_of(value_.items(), &Json::is_string))
    reject(R"(arrays of column names, such as ["a", "b"])");
  std::vector<std::string> names;
  for (const Json& item : value_.items()) names.push_back(item.get_string());
  return names;
}

std::vector<std::string> OptionValue::parse_column_set() {
  std::vector<std::string> names = parse_column_list();
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  value_ = names;
  return names;
}

void OptionValue::reject(std::string_view valid_values) const {
  throw Error(ErrorCode::kInvalidArgument, "invalid value for option \"{}\": {}", name_,
              truncate_text(value_.dump()))
      .with_hint("Valid values for \"{}\" are {}.", name_, valid_values);
}

}  // namespace dtree
