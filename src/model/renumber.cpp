#include "model/renumber.h"

#include <utility>

#include "common/interrupt.h"
#include "data/value_format.h"

namespace dtree {

Dictionary sort_canonically(ColumnType type, std::vector<std::string> texts) {
  size_t comparison_count = 0;
  // Text that is invalid for `type` can make the order inconsistent. Unlike std::sort, a merge sort
  // stays in bounds in that case.
  std::ranges::stable_sort(texts, [&](const std::string& a, const std::string& b) {
    poll_interrupts(++comparison_count);
    return is_canonically_less(type, a, b);
  });
  Dictionary sorted;
  for (const std::string& text : texts) sorted.add(text);
  return sorted;
}

void CategoryRenumbering::apply(Tree& tree) {
  const CategorySets old_sets = std::exchange(tree.category_sets, {});
  for (Node& node : tree.nodes) {
    if (!node.is_categorical) continue;
    CategorySet& set = renumbered_sets_[{old_sets.get_shared(node.operand), node.feature}];
    if (!set) {
      std::vector<uint32_t> codes;
      for (const uint32_t code : old_sets[node.operand])
        codes.push_back(map_code_(node.feature, code));
      std::ranges::sort(codes);
      codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
      set = make_category_set(std::move(codes));
    }
    node.operand = tree.category_sets.add(set);
  }
}

}  // namespace dtree
