// Detects numbers and dates that are stored as text, and are therefore treated as categories.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/dictionary.h"
#include "model/model.h"

namespace dtree {

// Returns advice to cast the column if over 90% of `categories` look like numbers, or like dates.
std::optional<std::string> suggest_cast(const Dictionary& categories);

// Returns the text features of `model` for which suggest_cast() has advice, except for those that
// the option "categorical" lists in `categorical_names`. The features are not excluded from the
// model: each `reason` only holds the advice.
std::vector<ExcludedColumn> find_mistyped_text_features(
    const Model& model, std::span<const std::string> categorical_names);

}  // namespace dtree
