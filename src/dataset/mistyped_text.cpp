#include "dataset/mistyped_text.h"

#include <algorithm>
#include <charconv>

namespace dtree {

std::optional<std::string> suggest_cast(const Dictionary& categories) {
  size_t number_count = 0;
  size_t date_count = 0;
  for (uint32_t code = 0; code < categories.size(); ++code) {
    const std::string_view text = categories[code];
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc()) continue;
    number_count += static_cast<size_t>(end == text.end());
    // A date starts like 2024-01-31 or 2024/01/31.
    date_count += static_cast<size_t>(text.size() >= 10 && end == &text[4] && text[4] == text[7] &&
                                      (text[4] == '-' || text[4] == '/'));
  }
  const size_t count_threshold = size_t{categories.size()} * 9 / 10;
  if (number_count > count_threshold) return "its text reads as numbers, so cast it to numeric";
  if (date_count > count_threshold)
    return "its text reads as dates, so cast it to date or timestamp";
  return std::nullopt;
}

std::vector<ExcludedColumn> find_mistyped_text_features(
    const Model& model, std::span<const std::string> categorical_names) {
  // With this few categories, subset splits work as well as thresholds.
  constexpr size_t kMaxUnreportedCategoryCount = 10;
  std::vector<ExcludedColumn> mistyped_features;
  for (const Feature& feature : model.features) {
    if (feature.type != ColumnType::kText ||
        feature.categories.size() <= kMaxUnreportedCategoryCount ||
        std::ranges::count(categorical_names, feature.name) > 0) {
      continue;
    }
    if (const auto suggestion = suggest_cast(feature.categories)) {
      mistyped_features.push_back({feature.name, *suggestion});
    }
  }
  return mistyped_features;
}

}  // namespace dtree
