// The cross-validation results that are stored in a model.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/metric.h"

namespace dtree {

// The enumerator values are part of the stored format.
enum class FoldScheme : uint8_t { kShuffled = 0, kStratified = 1, kGroup = 2, kTime = 3 };

std::string_view get_name(FoldScheme scheme);

// Summarizes a metric over the folds. Both fields are NaN if it is undefined on every fold.
struct CvScore {
  double mean = 0;
  double standard_deviation = 0;
};

// Ignores the folds whose score is NaN.
CvScore summarize_fold_scores(std::span<const double> fold_scores);
// Returns a sort key for which lower is better, and which ranks an undefined `score` last.
double compute_ranking_error(Metric metric, CvScore score);

struct CvCandidate {
  std::string options;  // This JSON object holds the candidate's values of the tuned options.
  CvScore score;
};

// The score of the tree after cost-complexity pruning with `alpha`.
struct AlphaScore {
  double alpha;
  CvScore score;
};

struct CvRecord {
  Metric metric = Metric::kBrier;
  FoldScheme scheme = FoldScheme::kShuffled;
  uint32_t fold_count = 0;
  // The best candidate is first. prune_model empties the list.
  std::vector<CvCandidate> candidates;
  // This has the selected alpha and all larger ones, in ascending order. It is empty if alpha was
  // not searched.
  std::vector<AlphaScore> alpha_scores;
};

// Throws if the best candidate's metric is undefined on every fold.
void check_score_defined(const CvRecord& record);

}  // namespace dtree
