// Builds dictionaries in canonical order (see is_canonically_less), and translates the category
// codes of trees to them, for importing and merging models.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/model.h"

namespace dtree {

// Returns the distinct `texts` in the canonical order for `type`.
Dictionary sort_canonically(ColumnType type, std::vector<std::string> texts);

// Returns the new code of the category `code` of the feature `feature_index`.
using CodeMapper = std::function<uint32_t(size_t feature_index, uint32_t code)>;

// Rewrites the category sets of trees. A set that several splits or trees share remains shared.
class CategoryRenumbering {
 public:
  explicit CategoryRenumbering(CodeMapper map_code) : map_code_(std::move(map_code)) {}

  void apply(Tree& tree);

 private:
  const CodeMapper map_code_;
  // This maps an original set and its feature index to the renumbered set.
  std::map<std::pair<CategorySet, size_t>, CategorySet> renumbered_sets_;
};

}  // namespace dtree
