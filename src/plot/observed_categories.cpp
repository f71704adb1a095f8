#include "plot/observed_categories.h"

#include "data/value_format.h"
#include "model/renumber.h"
#include "plot/decision_regions.h"

namespace dtree {
namespace {

Key hash_category(std::string_view text) { return static_cast<Key>(compute_hash(text) >> 1); }

}  // namespace

FeatureValue ObservedCategories::add_category(std::string_view text) {
  const FeatureValue value{hash_category(text)};
  if (code_by_hash_.contains(value.key)) return value;
  if (feature_.categories.size() == kMaxAxisCategories) {
    feature_.has_infrequent_categories = true;
    if (!is_canonically_less(feature_.type, text, feature_.categories[kMaxAxisCategories - 1]))
      return value;
  }
  std::vector<std::string> texts = feature_.categories.copy_texts();
  if (feature_.has_infrequent_categories) texts.pop_back();
  texts.emplace_back(text);
  feature_.categories = sort_canonically(feature_.type, std::move(texts));
  code_by_hash_.clear();
  for (uint32_t code = 0; code < feature_.categories.size(); ++code)
    code_by_hash_[hash_category(feature_.categories[code])] = code;
  return value;
}

FeatureValue ObservedCategories::resolve_value(FeatureValue value) const {
  if (value.is_missing) return value;
  const auto entry = code_by_hash_.find(value.key);
  return {entry != code_by_hash_.end() ? Key{entry->second} : FeatureValue::kOtherCategory};
}

}  // namespace dtree
