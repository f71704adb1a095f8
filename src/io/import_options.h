// The options of from_xgboost and from_lightgbm, which supply what a model file does not record.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/column.h"

namespace dtree {

// The categories of a feature, or the class labels. `names[code]` is the canonical text of the
// value that the source library encodes as `code`.
struct CategoryList {
  ColumnType type = ColumnType::kText;
  std::vector<std::string> names;

  // Returns true if the list is the numbers 0, 1, 2, ..., so that each name equals its code.
  bool equals_codes() const;
  auto operator<=>(const CategoryList&) const = default;
};

// Parses a JSON array of arrays of strings, numbers or booleans. Returns an empty vector for JSON
// null, and nullopt for any other input.
std::optional<std::vector<CategoryList>> parse_category_lists(std::string_view json);

// Each field holds the option of the same name. See docs/importing.md.
struct ImportOptions {
  explicit ImportOptions(std::string_view json);

  std::optional<std::vector<std::string>> features;
  std::optional<CategoryList> labels;
  std::string target = "target";
  // A column that maps to nullopt keeps its numbers or codes, even if the file has names for them.
  std::map<std::string, std::optional<CategoryList>> categories;
  std::optional<double> missing;
  std::optional<size_t> n_trees;  // This counts boosting rounds, as it does in training.
};

}  // namespace dtree
