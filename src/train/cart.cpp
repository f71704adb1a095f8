#include "train/cart.h"

#include "learner/exact/learner.h"
#include "model/prune.h"
#include "model/shrinkage.h"
#include "train/tree_grid.h"
#include "train/tree_search.h"

namespace dtree {
namespace {

bool should_search_hyperparams(const Options& options, size_t row_count) {
  return row_count > 1 && (options.is_cv_requested || options.has_fold_column() ||
                           options.prunes_by_cv || should_size_automatically(options, row_count));
}

Tree fit_final_tree(const TrainingSet& set, const exact::ExactBinnedDataset& dataset,
                    const TreeHyperparams& hyperparams, ThreadPool& thread_pool) {
  const Options& options = hyperparams.options;
  thread_pool.progress().start("growing the tree", set.size());
  Tree tree = exact::grow_tree(set, dataset, set.list_all_rows(), options, thread_pool);
  if (options.ccp_alpha > 0) tree = prune_tree(tree, options.ccp_alpha);
  if (hyperparams.smoothing > 0) apply_shrinkage(tree, hyperparams.smoothing);
  return tree;
}

}  // namespace

void train_tree(const TrainingSet& set, const TrainingConfig& config, ThreadPool& thread_pool,
                Model& model) {
  const exact::ExactBinnedDataset dataset(set, thread_pool);
  const Options& options = config.options;
  TreeHyperparams hyperparams{options.candidates.empty() ? options : options.candidates[0]};
  if (should_search_hyperparams(options, set.size())) {
    TreeSearchResult result = search_tree_hyperparams(set, dataset, config, thread_pool);
    hyperparams = std::move(result.hyperparams);
    model.cv = std::move(result.record);
  }
  model.criterion = hyperparams.options.criterion;
  model.is_smoothed = hyperparams.smoothing > 0;
  if (!options.candidates.empty()) {
    model.options = merge_json_objects(model.options, hyperparams.options.tuned_options);
  }
  model.trees.push_back(fit_final_tree(set, dataset, hyperparams, thread_pool));
}

}  // namespace dtree
