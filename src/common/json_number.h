// The text of a double in JSON output.
#pragma once

#include <string>

namespace dtree {

// Appends text that parses back to `value`, such as 1.0, 0.0001, 1e-05 or 1.5e+15. Appends null if
// `value` is not finite.
void append_json_double(double value, std::string& output);

}  // namespace dtree
