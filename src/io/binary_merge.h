// Merges random forests that are given in the binary format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dtree {

// Decodes `encoded_forests`, which must not be empty, and returns the encoded result of
// merge_forest_models. The result does not depend on the order of the input.
std::string merge_encoded_forests(std::vector<std::string_view> encoded_forests);

}  // namespace dtree
