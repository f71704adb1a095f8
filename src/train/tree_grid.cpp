#include "train/tree_grid.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "learner/exact/learner.h"

namespace dtree {
namespace {

constexpr size_t kMinAutoSizeRowCount = 50;

// Returns 0, then a geometric series up to `root_impurity`, which prunes the tree to its root.
std::vector<double> list_candidate_alphas(double root_impurity, size_t row_count) {
  std::vector<double> alphas;
  for (double fraction = 1; fraction * 64 * static_cast<double>(row_count) > 1;) {
    alphas.push_back(root_impurity * fraction);
    // The ratio is about 2^(1/8) for the largest alphas, whose small trees differ most and are
    // cheap to score.
    fraction /= fraction > 1.0 / 64 ? 1.0905 : std::numbers::sqrt2;
  }
  alphas.push_back(0);
  std::ranges::reverse(alphas);
  return alphas;
}

// Returns the smallest leaf size at which a fully grown tree, with every class in every node, takes
// at most half of kMaxModelBytes.
double compute_smallest_leaf_size(const TrainingSet& set) {
  const double bytes_per_leaf = 2.0 * (32 + 10 * set.class_count);
  return std::ceil(static_cast<double>(set.size()) * bytes_per_leaf / (kMaxModelBytes / 2.0));
}

}  // namespace

CvScore TreeGrid::summarize_scores(size_t smoothing_index, size_t alpha_index) const {
  std::vector<double> point_scores;
  point_scores.reserve(fold_scores.size());
  for (const std::vector<double>& scores : fold_scores) {
    point_scores.push_back(scores[smoothing_index * alphas.size() + alpha_index]);
  }
  return summarize_fold_scores(point_scores);
}

bool should_size_automatically(const Options& options, size_t row_count) {
  return !options.has_size_limit && row_count >= kMinAutoSizeRowCount;
}

std::vector<TreeGrid> build_tree_grids(const TrainingSet& set, std::span<const Options> candidates,
                                       ThreadPool& thread_pool) {
  std::vector<TreeGrid> grids;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Options& options = candidates[i];
    TreeGrid grid{i, options, {0}, {options.ccp_alpha}};
    const bool is_auto_sized = should_size_automatically(options, set.size());
    if (is_auto_sized || options.prunes_by_cv) {
      grid.alphas = list_candidate_alphas(
          exact::compute_root_impurity(set, options.criterion, thread_pool), set.size());
    }
    if (!is_auto_sized) {
      grids.push_back(std::move(grid));
      continue;
    }
    grid.options.cardinality_penalty_factor = 1;
    grid.smoothings = {0, 0.5, 1.5, 4, 12, 35, 100};
    for (const double multiplier : {1, 4, 16}) {
      const double leaf_size = multiplier * compute_smallest_leaf_size(set);
      if (multiplier > 1 && leaf_size * 10 > static_cast<double>(set.size())) break;
      grid.options.min_samples_leaf = leaf_size;
      grids.push_back(grid);
    }
  }
  return grids;
}

}  // namespace dtree
