#include "model/link.h"

#include "common/math.h"

namespace dtree {

Prediction apply_inverse_link(Link link, size_t class_count, std::span<const double> raw_scores,
                              std::vector<ClassProbability>& probabilities) {
  if (class_count == 0 && link == Link::kLogit)
    return {{}, 1 / (1 + deterministic_exp(-raw_scores[0]))};
  if (link == Link::kLog1p) return {{}, deterministic_exp(raw_scores[0]) - 1};
  if (class_count == 0)
    return {{}, link == Link::kLog ? deterministic_exp(raw_scores[0]) : raw_scores[0]};
  probabilities.resize(class_count);
  if (class_count == 2 && link == Link::kIdentity) {
    probabilities[0] = {0, 1 - raw_scores[0]};
    probabilities[1] = {1, raw_scores[0]};
  } else if (link == Link::kLogit) {
    const double first_label_odds = deterministic_exp(-raw_scores[0]);
    probabilities[0] = {0, first_label_odds / (1 + first_label_odds)};
    probabilities[1] = {1, 1 / (1 + first_label_odds)};
  } else if (link == Link::kIdentity) {
    for (uint32_t label = 0; label < class_count; ++label)
      probabilities[label] = {label, raw_scores[label]};
  } else {
    const double max_score = std::ranges::max(raw_scores);
    double total = 0;
    for (uint32_t label = 0; label < class_count; ++label) {
      probabilities[label] = {label, deterministic_exp(raw_scores[label] - max_score)};
      total += probabilities[label].probability;
    }
    for (ClassProbability& entry : probabilities) entry.probability /= total;
  }
  return {probabilities, 0};
}

}  // namespace dtree
