// Matches the category lists in a LightGBM file to their features.
//
// LightGBM's Python package replaces each pandas category column by its codes. It stores the lists
// of categories in column order, but does not record their columns. A categorical feature has no
// list if it was an integer column. A numeric feature has one if it was an ordered category
// column, or a category column that was left out of `categorical_feature`.
#pragma once

#include <span>

#include "io/importer.h"

namespace dtree {

// This holds what the file's header, parameters and trees record about one feature.
struct LightgbmFeature {
  bool is_categorical = false;
  bool is_used = false;        // Some split tests it.
  bool can_hold_codes = true;  // Its recorded values are all non-negative integers.
  int64_t max_code = -1;       // It stays -1 if the file records no values.
};

// Parses an item of "feature_infos": `[min:max]`, a list of codes such as `-1:0:2`, or `none`.
LightgbmFeature parse_feature_info(std::string_view info);

// Passes each list that matches a feature to `importer`. Throws if the list of a used feature is
// ambiguous and the option "categories" does not name that feature.
void assign_pandas_categories(std::span<const CategoryList> lists,
                              std::span<const LightgbmFeature> features, Importer& importer);

}  // namespace dtree
