// Parses and validates the options that a user passes as a JSON object.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "common/json.h"

namespace dtree {

// A double represents every integer up to this bound exactly.
constexpr double kMaxOptionInteger = 9e15;

// Throws unless `text` is a JSON object, or null, which gives an empty object.
Json parse_options_object(std::string_view text);

// Returns the value of a number, or of a string that contains one, because forms and shell scripts
// pass numbers as strings. Returns NaN for any other value.
double coerce_to_number(const Json& value);

// The value of one option. Each parse method throws if the value is invalid. Those that are not
// const also rewrite the value in canonical form, so that equivalent spellings ("3", 3.0 and 3)
// give the same model.
class OptionValue {
 public:
  OptionValue(std::string_view name, Json& value) : name_(name), value_(value) {}

  std::string_view name() const { return name_; }
  Json& json() { return value_; }
  bool equals(std::string_view keyword) const {
    return value_.is_string() && value_.get_string() == keyword;
  }

  bool parse_boolean();
  double parse_number() const;
  uint64_t parse_integer(double min, double max = kMaxOptionInteger);
  // Accepts the interval (0, 1), or (0, 1] if `allows_one`.
  double parse_fraction(bool allows_one);
  // `keywords` is appended to the error's hint, to list the strings that the caller has already
  // tested for. An example is `, or "cv"`.
  double parse_nonnegative(std::string_view keywords = "");
  // Accepts an integer >= `min_count` or a fraction in (0, 1). `unit` is the noun that is counted.
  double parse_count_or_fraction(double min_count, std::string_view unit,
                                 std::string_view keywords = "");

  std::string parse_column_name() const;
  // Accepts an array of names, or a single name.
  std::vector<std::string> parse_column_list();
  // Like parse_column_list, but sorts the names and removes duplicates.
  std::vector<std::string> parse_column_set();

  // Returns the element of `choices` whose get_name equals the value.
  template <typename Enum>
  Enum parse_enum(std::initializer_list<Enum> choices) const {
    std::vector<std::string> names;
    for (const Enum choice : choices) {
      if (equals(names.emplace_back(get_name(choice)))) return choice;
    }
    reject(format_quoted_list(names));
  }

  // `valid_values` completes the hint `Valid values for "name" are ...`.
  [[noreturn]] void reject(std::string_view valid_values) const;

 private:
  std::string_view name_;
  Json& value_;
};

}  // namespace dtree
