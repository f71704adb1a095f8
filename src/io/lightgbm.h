// Imports LightGBM models. See docs/importing.md.
#pragma once

#include <string>
#include <string_view>

namespace dtree {

// Returns the encoded model. `text` is the output of save_model, and `options` is a JSON object.
std::string import_lightgbm(std::string_view text, std::string_view options);

}  // namespace dtree
