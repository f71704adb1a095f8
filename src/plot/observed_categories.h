// The categories on the axis of a feature that no split uses. The model stores none for such a
// feature, so they come from the plotted rows.
#pragma once

#include <map>
#include <string_view>

#include "model/model.h"

namespace dtree {

class ObservedCategories {
 public:
  explicit ObservedCategories(Feature feature) : feature_(std::move(feature)) {}

  // Returns a value whose key is a hash of `text`, and so does not depend on the order of the rows.
  FeatureValue add_category(std::string_view text);

  // The feature lists the first kMaxAxisCategories categories in canonical order. All others
  // resolve to kOtherCategory.
  const Feature& get_feature() const { return feature_; }
  // Converts a result of add_category to a value of get_feature().
  FeatureValue resolve_value(FeatureValue value) const;

 private:
  Feature feature_;
  std::map<Key, uint32_t> code_by_hash_;
};

}  // namespace dtree
