// Measures and wraps the text of pictures. No font is available, so widths are estimates.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace dtree {

constexpr double kFontSize = 12;

// Returns a width in pixels, which tends to be too large rather than too small.
double estimate_text_width(std::string_view text, bool is_bold = false);

// Breaks `text` into lines, at spaces where possible. Text beyond `max_line_count` lines is
// replaced by "...".
std::vector<std::string> wrap_text(std::string_view text, double width, size_t max_line_count);
inline std::string truncate_to_width(std::string_view text, double width) {
  return wrap_text(text, width, 1)[0];
}

}  // namespace dtree
