#include "plot/text_layout.h"

namespace dtree {
namespace {

// Returns the width in ems of DejaVu Sans, the widest font that is likely to be used. The first
// byte of a UTF-8 sequence gets the whole character's width.
double estimate_character_width(char c) {
  const auto byte = static_cast<unsigned char>(c);
  if (byte >= 0x80) return byte < 0xC0 ? 0 : byte < 0xE0 ? 0.8 : 1.2;
  if (std::string_view(" !'(),./:;Ifijlrt|-").find(c) != std::string_view::npos) return 0.39;
  if (std::string_view("MWmw%@").find(c) != std::string_view::npos) return 1;
  if (std::string_view("<=>+#&^~").find(c) != std::string_view::npos) return 0.84;
  return c >= 'A' && c <= 'Z' ? 0.77 : 0.64;
}

}  // namespace

double estimate_text_width(std::string_view text, bool is_bold) {
  double ems = 0;
  for (const char c : text) ems += estimate_character_width(c);
  return ems * kFontSize * (is_bold ? 1.13 : 1);
}

std::vector<std::string> wrap_text(std::string_view text, double width, size_t max_line_count) {
  std::vector<std::string> lines;
  do {
    size_t end = 0;
    for (double line_width = 0; end < text.size(); ++end) {
      line_width += estimate_character_width(text[end]) * kFontSize;
      if (line_width > width) break;
    }
    const bool is_last = lines.size() + 1 == max_line_count;
    const size_t space = text.rfind(' ', end);
    const bool breaks_at_space =
        end < text.size() && !is_last && space != std::string_view::npos && space > 0;
    if (breaks_at_space) end = space;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end + static_cast<size_t>(breaks_at_space));
  } while (!text.empty() && lines.size() < max_line_count);
  if (!text.empty()) lines.back() += "...";
  return lines;
}

}  // namespace dtree
