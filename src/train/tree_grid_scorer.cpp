#include "train/tree_grid_scorer.h"

#include <algorithm>
#include <set>

#include "learner/exact/learner.h"
#include "model/prune.h"
#include "model/shrinkage.h"
#include "train/tree_validation.h"

namespace dtree {
namespace {

struct GridGroup {
  // These have the largest max_depth and the smallest min_samples_split of all `grids`.
  Options relaxed_options;
  std::vector<TreeGrid*> grids;
};

// Returns true if, at equal leaf sizes, the trees of `a` and `b` are truncations of one tree.
// max_leaf_nodes prevents that because it changes the order of the splits. min_impurity_decrease
// must be equal because a finished tree's impurities are not precise enough to compare with it. A
// fraction and a row count in min_samples_split are not comparable.
bool can_share_tree(const Options& a, const Options& b) {
  return !a.max_leaf_nodes && !b.max_leaf_nodes && a.criterion == b.criterion &&
         a.min_impurity_decrease == b.min_impurity_decrease &&
         a.cardinality_penalty_factor == b.cardinality_penalty_factor &&
         (a.min_samples_split < 1) == (b.min_samples_split < 1);
}

std::vector<GridGroup> group_grids(std::span<TreeGrid> grids) {
  std::vector<GridGroup> groups;
  for (TreeGrid& grid : grids) {
    const auto match = std::ranges::find_if(groups, [&](const GridGroup& group) {
      return can_share_tree(group.relaxed_options, grid.options);
    });
    if (match == groups.end()) {
      groups.push_back({grid.options, {&grid}});
      continue;
    }
    Options& relaxed = match->relaxed_options;
    relaxed.max_depth = std::max(relaxed.max_depth, grid.options.max_depth);
    relaxed.min_samples_split = std::min(relaxed.min_samples_split, grid.options.min_samples_split);
    match->grids.push_back(&grid);
  }
  return groups;
}

// Returns the tree that `options` would have grown, given one grown under less restrictive limits.
Tree truncate_tree(const Tree& full_tree, const Options& options) {
  const int64_t min_split_rows =
      resolve_row_count(options.min_samples_split, full_tree.stats[0].sample_count);
  return prune_nodes(full_tree, [&](NodeIndex node_index, int depth) {
    return depth >= options.max_depth || full_tree.stats[node_index].sample_count < min_split_rows;
  });
}

void score_grid(const Tree& tree, uint32_t fold, TreeValidator& validator, TreeGrid& grid) {
  validator.group_rows_by_leaf(tree);
  const std::vector<double> collapse_alphas =
      grid.alphas.back() > 0 ? compute_collapse_alphas(tree) : std::vector<double>();
  for (const double smoothing : grid.smoothings) {
    Tree smoothed_tree;
    if (smoothing > 0) {
      smoothed_tree = tree;
      apply_shrinkage(smoothed_tree, smoothing);
    }
    const std::vector<double> scores = validator.compute_scores(
        smoothing > 0 ? smoothed_tree : tree, collapse_alphas, grid.alphas);
    grid.fold_scores[fold].insert(grid.fold_scores[fold].end(), scores.begin(), scores.end());
  }
}

// Advances the progress by set.size() for each grid of `group`.
void score_grid_group(const TrainingSet& set, const exact::ExactBinnedDataset& dataset,
                      const GridGroup& group, const Folds& folds, uint32_t fold, Metric metric,
                      ThreadPool& thread_pool) {
  TrackedVector<RowIndex> training_rows = folds.list_training_rows(fold);
  const auto get_leaf_size = [row_count = training_rows.size()](const TreeGrid* grid) {
    return resolve_row_count(grid->options.min_samples_leaf, row_count);
  };
  std::set<int64_t> leaf_sizes;
  for (const TreeGrid* grid : group.grids) leaf_sizes.insert(get_leaf_size(grid));
  TreeValidator validator(set, folds.list_validation_rows(fold), metric, thread_pool);
  const Options& relaxed = group.relaxed_options;
  const auto score_tree = [&](int64_t leaf_size, const Tree& full_tree) {
    validator.route_rows(full_tree);
    for (TreeGrid* grid : group.grids) {
      if (get_leaf_size(grid) != leaf_size) continue;
      if (grid->options.max_depth == relaxed.max_depth &&
          grid->options.min_samples_split == relaxed.min_samples_split) {
        score_grid(full_tree, fold, validator, *grid);
      } else {
        score_grid(truncate_tree(full_tree, grid->options), fold, validator, *grid);
      }
    }
    thread_pool.progress().advance(set.size() - full_tree.stats[0].sample_count);
  };
  exact::grow_trees(set, dataset, std::move(training_rows), relaxed, leaf_sizes, thread_pool,
                    score_tree);
  thread_pool.progress().advance((group.grids.size() - leaf_sizes.size()) * set.size());
}

// Returns how many tasks run concurrently with one thread each. The others run one after another
// with all threads. That is faster if there are few trees, and for a last batch of tasks that would
// leave at least half of the threads idle.
size_t count_pooled_tasks(std::span<const GridGroup> groups, size_t fold_count,
                          size_t thread_count) {
  std::set<std::pair<const GridGroup*, double>> trees_per_fold;
  for (const GridGroup& group : groups) {
    for (const TreeGrid* grid : group.grids) {
      trees_per_fold.emplace(&group, grid->options.min_samples_leaf);
    }
  }
  if (trees_per_fold.size() * fold_count < 2 * thread_count) return 0;
  const size_t task_count = groups.size() * fold_count;
  const size_t last_batch_size = task_count % thread_count;
  return last_batch_size * 2 > thread_count ? task_count : task_count - last_batch_size;
}

}  // namespace

void score_tree_grids(const TrainingSet& set, const exact::ExactBinnedDataset& dataset,
                      const CrossValidator& cross_validator, Metric metric,
                      std::span<TreeGrid> grids, ThreadPool& thread_pool) {
  const size_t fold_count = cross_validator.fold_count();
  for (TreeGrid& grid : grids) grid.fold_scores.resize(fold_count);
  const std::vector<GridGroup> groups = group_grids(grids);
  thread_pool.progress().start("cross-validating", grids.size() * fold_count * set.size());
  const size_t value_count = groups.size() * fold_count * set.size() * set.features.size();
  cross_validator.run_folds(
      groups.size(), parallel_if(value_count >= kMinParallelValueCount),
      [&](size_t group_index, uint32_t fold) {
        score_grid_group(set, dataset, groups[group_index], cross_validator.folds(), fold, metric,
                         thread_pool);
      },
      count_pooled_tasks(groups, fold_count, thread_pool.get_thread_count()));
}

}  // namespace dtree
