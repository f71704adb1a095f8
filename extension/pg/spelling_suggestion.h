// Finds the name for a "Did you mean ...?" hint.
#pragma once

#include <string>
#include <vector>

namespace dtree::pg {

// Returns the element of `candidates` with the smallest Levenshtein distance to `name`, or null if
// that distance exceeds half the length of `name`. A difference only in case has distance 0.
//
// The arguments are UTF-8, and the result is in the server encoding. May raise a PostgreSQL error.
const char* find_spelling_suggestion(const std::string& name,
                                     const std::vector<std::string>& candidates);

}  // namespace dtree::pg
