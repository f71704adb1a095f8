// Imports XGBoost models. See docs/importing.md.
#pragma once

#include <string>
#include <string_view>

namespace dtree {

// Returns the encoded model. `file` is JSON or UBJSON, and need not be valid UTF-8. `options` is a
// JSON object.
std::string import_xgboost(std::string_view file, std::string_view options);

}  // namespace dtree
