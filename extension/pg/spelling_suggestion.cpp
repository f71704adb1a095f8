#include "pg/spelling_suggestion.h"

#include "pg/compat.h"

namespace dtree::pg {

const char* find_spelling_suggestion(const std::string& name,
                                     const std::vector<std::string>& candidates) {
  // This is PostgreSQL's MAX_LEVENSHTEIN_STRLEN, which bounds the quadratic running time.
  constexpr size_t kMaxNameBytes = 255;
  if (name.size() > kMaxNameBytes) return nullptr;
  const char* source = to_server_encoding(name);
  const auto source_length = static_cast<int>(strlen(source));
  const char* best_candidate = nullptr;
  int min_distance = source_length / 2 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kMaxNameBytes) continue;
    const char* target = to_server_encoding(candidate);
    const int distance =
        pg_strcasecmp(source, target) == 0
            ? 0
            : varstr_levenshtein(source, source_length, target, static_cast<int>(strlen(target)),
                                 /*ins_c=*/1, /*del_c=*/1, /*sub_c=*/1, /*trusted=*/true);
    if (distance < min_distance) {
      min_distance = distance;
      best_candidate = target;
    }
  }
  return best_candidate;
}

}  // namespace dtree::pg
