#include "common/error.h"

#include <algorithm>

namespace dtree {

std::string truncate_text(std::string_view text) {
  constexpr size_t kMaxQuotedBytes = 80;
  size_t end = kMaxQuotedBytes;
  if (text.size() <= end) return std::string(text);
  // Skip back over UTF-8 continuation bytes, so that no character is split.
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "...";
}

std::string format_quoted_list(const std::vector<std::string>& names) {
  constexpr size_t kMaxListedNames = 30;
  const size_t listed_count = std::min(names.size(), kMaxListedNames);
  std::string list;
  for (size_t i = 0; i < listed_count; ++i) {
    list += fmt::format("{}\"{}\"", i > 0 ? ", " : "", truncate_text(names[i]));
  }
  if (listed_count < names.size()) list += fmt::format(" and {} more", names.size() - listed_count);
  return list;
}

}  // namespace dtree
