#include "train/tree_search.h"

#include <algorithm>
#include <cmath>

#include "dataset/row_order.h"
#include "train/tree_grid_scorer.h"

namespace dtree {
namespace {

// Automatic sizing evaluates only as many folds as it takes to exceed this many validation rows.
constexpr size_t kSufficientValidationRowCount = 100'000;
// Automatic sizing accepts this relative increase of the error in exchange for a smaller tree.
constexpr double kAutoSizeErrorTolerance = 0.001;

struct GridPoint {
  const TreeGrid* grid;
  size_t smoothing_index;
  size_t alpha_index;
  CvScore score;

  TreeHyperparams get_hyperparams() const {
    TreeHyperparams hyperparams{grid->options, grid->smoothings[smoothing_index]};
    hyperparams.options.ccp_alpha = grid->alphas[alpha_index];
    return hyperparams;
  }
};

// Returns the candidate's point with the largest alpha, among those whose error exceeds the minimum
// by at most the fraction `tolerance`.
GridPoint select_grid_point(std::span<const TreeGrid> grids, size_t candidate_index, Metric metric,
                            double tolerance) {
  std::vector<GridPoint> points;
  for (const TreeGrid& grid : grids) {
    if (grid.candidate_index != candidate_index) continue;
    for (size_t i = 0; i < grid.smoothings.size(); ++i) {
      for (size_t j = 0; j < grid.alphas.size(); ++j) {
        points.push_back({&grid, i, j, grid.summarize_scores(i, j)});
      }
    }
  }
  const auto get_error = [&](const GridPoint& point) {
    return compute_ranking_error(metric, point.score);
  };
  const double min_error = get_error(std::ranges::min(points, {}, get_error));
  const double max_error = min_error + (tolerance > 0 ? std::abs(min_error) * tolerance : 0);
  std::erase_if(points, [&](const GridPoint& point) { return get_error(point) > max_error; });
  return std::ranges::min(points, {}, [&](const GridPoint& point) {
    return std::pair(-static_cast<int>(point.alpha_index), get_error(point));
  });
}

// Returns a JSON object of the values that were tuned or chosen automatically.
std::string format_searched_values(const TreeHyperparams& hyperparams, bool is_auto_sized) {
  const Options& options = hyperparams.options;
  std::map<std::string, double> values;
  if (is_auto_sized || options.prunes_by_cv) values["ccp_alpha"] = options.ccp_alpha;
  if (is_auto_sized) {
    values["min_samples_leaf"] = options.min_samples_leaf;
    values["smoothing"] = hyperparams.smoothing;
  }
  return set_json_numbers(options.tuned_options, values);
}

}  // namespace

TreeSearchResult search_tree_hyperparams(const TrainingSet& set,
                                         const exact::ExactBinnedDataset& dataset,
                                         const TrainingConfig& config, ThreadPool& thread_pool) {
  const Options& options = config.options;
  const std::span<const Options> candidates =
      options.candidates.empty() ? std::span(&options, 1) : options.candidates;
  const bool is_auto_sized = should_size_automatically(options, set.size());
  CrossValidator cross_validator(set, config, shuffle_rows(set, config, thread_pool), thread_pool);
  if (is_auto_sized && !options.cv) {
    cross_validator.limit_fold_count(
        kSufficientValidationRowCount * cross_validator.fold_count() / set.size() + 1);
  }
  std::vector<TreeGrid> grids = build_tree_grids(set, candidates, thread_pool);
  score_tree_grids(set, dataset, cross_validator, options.metric, grids, thread_pool);

  std::vector<GridPoint> points;
  std::vector<CvCandidate> scored_candidates;
  for (size_t i = 0; i < candidates.size(); ++i) {
    thread_pool.check_for_interrupts();
    const GridPoint& point = points.emplace_back(
        select_grid_point(grids, i, options.metric, is_auto_sized ? kAutoSizeErrorTolerance : 0));
    scored_candidates.push_back(
        {format_searched_values(point.get_hyperparams(), is_auto_sized), point.score});
  }
  CvResult result = cross_validator.rank_candidates(std::move(scored_candidates));
  const GridPoint& best = points[result.best_index];
  const std::vector<double>& alphas = best.grid->alphas;
  for (size_t i = best.alpha_index; alphas.size() > 1 && i < alphas.size(); ++i) {
    result.record.alpha_scores.push_back(
        {alphas[i], best.grid->summarize_scores(best.smoothing_index, i)});
  }
  return {best.get_hyperparams(), std::move(result.record)};
}

}  // namespace dtree
