#include "io/import_options.h"

#include <algorithm>

#include "common/limits.h"
#include "common/memory.h"
#include "common/option_value.h"
#include "data/value_format.h"

namespace dtree {
namespace {

// Returns nullopt unless `array` is an array of strings, numbers or booleans.
std::optional<CategoryList> convert_category_list(const Json& array) {
  if (!array.is_array()) return std::nullopt;
  CategoryList list;
  if (std::ranges::all_of(array.items(), &Json::is_boolean)) {
    list.type = ColumnType::kBoolean;
  } else if (std::ranges::all_of(array.items(), &Json::is_number)) {
    list.type = ColumnType::kNumeric;
  }
  for (const Json& item : array.items()) {
    if (item.is_string()) {
      list.names.push_back(item.get_string());
    } else if (item.is_double()) {
      list.names.push_back(format_decimal(to_shortest_decimal(item.get_number())));
    } else if (item.is_number() || item.is_boolean()) {
      list.names.push_back(item.dump());
    } else {
      return std::nullopt;
    }
  }
  return list;
}

CategoryList parse_category_list_option(OptionValue value) {
  if (auto list = convert_category_list(value.json())) return std::move(*list);
  value.reject("arrays of strings, numbers or booleans, in the order of the library's codes");
}

}  // namespace

bool CategoryList::equals_codes() const {
  for (size_t code = 0; code < names.size(); ++code) {
    if (type != ColumnType::kNumeric || names[code] != fmt::to_string(code)) return false;
  }
  return true;
}

std::optional<std::vector<CategoryList>> parse_category_lists(std::string_view json) {
  // In the worst case, two input bytes such as `0,` become a Json value and a string, each in a
  // vector with spare capacity.
  constexpr size_t kMemoryPerInputByte = 64;
  const MemoryReservation reservation(std::min(json.size(), kMaxOptionsBytes) *
                                      kMemoryPerInputByte);
  const std::optional<Json> arrays = parse_json(json, "the model's categories");
  std::vector<CategoryList> lists;
  if (arrays && arrays->is_null()) return lists;
  if (!arrays || !arrays->is_array()) return std::nullopt;
  for (const Json& array : arrays->items()) {
    auto list = convert_category_list(array);
    if (!list) return std::nullopt;
    lists.push_back(std::move(*list));
  }
  return lists;
}

ImportOptions::ImportOptions(std::string_view json) {
  Json user_options = parse_options_object(json);
  for (auto& [name, json_value] : user_options.members()) {
    if (json_value.is_null()) continue;
    OptionValue value(name, json_value);
    if (name == "features") {
      features = value.parse_column_list();
    } else if (name == "labels") {
      labels = parse_category_list_option(value);
    } else if (name == "target") {
      target = value.parse_column_name();
    } else if (name == "missing") {
      missing = value.parse_number();
    } else if (name == "n_trees") {
      n_trees = value.parse_integer(1, kMaxTrees);
    } else if (name == "categories") {
      if (!json_value.is_object())
        value.reject(R"(objects that map columns to arrays, such as {"colour": ["blue", "red"]})");
      for (auto& [column, array] : json_value.members()) {
        std::optional<CategoryList>& list = categories[column];
        if (!array.is_null()) list = parse_category_list_option({name, array});
      }
    } else {
      const std::vector<std::string> valid_names{"features",   "labels",  "target",
                                                 "categories", "missing", "n_trees"};
      throw Error(ErrorCode::kInvalidArgument, "unknown option \"{}\"", truncate_text(name))
          .with_detail("Valid options are {}.", format_quoted_list(valid_names))
          .with_suggestions(name, valid_names);
    }
  }
}

}  // namespace dtree
