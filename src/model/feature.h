// A model's input features.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "data/column.h"
#include "data/dictionary.h"
#include "data/key.h"

namespace dtree {

// Both ends of the range are inclusive.
struct KeyRange {
  Key min;
  Key max;

  bool operator==(const KeyRange&) const = default;
};

// How a feature's value is computed from the columns of a row.
enum class Derivation : uint8_t { kIdentity };

// The columns that a row must have for a feature, and how they are combined.
struct FeatureSource {
  Derivation derivation;
  std::span<const Column> columns;
};

struct Feature : Column {
  // The result is valid as long as this feature is.
  FeatureSource get_source() const {
    return {Derivation::kIdentity, {static_cast<const Column*>(this), 1}};
  }

  bool is_categorical = false;
  // This is the number of training rows in which the feature is missing.
  uint64_t missing_count = 0;
  // This is the range of the training values. It is absent if the model is imported, or if the
  // feature is categorical, has only missing values, or is used by no split.
  std::optional<KeyRange> range;
  // These are sorted by is_canonically_less. Infrequent categories, which had too few training rows
  // to be split on individually, are omitted and are treated as unknown.
  Dictionary categories;
  bool has_infrequent_categories = false;
  // An imported model treats values in this range as missing, as with LightGBM's zero_as_missing.
  std::optional<KeyRange> missing_value_range;
};

// Returns the code of the category `text`, or kOtherCategory if `feature` does not list it.
inline FeatureValue find_category(const Feature& feature, std::string_view text) {
  const auto code = feature.categories.find(text);
  return {code ? Key{*code} : FeatureValue::kOtherCategory};
}

}  // namespace dtree
