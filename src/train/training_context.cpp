#include "train/training_context.h"

namespace dtree {

TreeParams TrainingContext::make_tree_params(size_t row_count) const {
  const int64_t min_leaf_rows = resolve_row_count(options.min_samples_leaf, row_count);
  const int64_t min_split_rows = resolve_row_count(options.min_samples_split, row_count);
  return {.max_depth = options.max_depth,
          .max_leaf_count = options.max_leaf_nodes.value_or(SIZE_MAX),
          .min_leaf_rows = min_leaf_rows,
          .min_split_rows = std::max(2 * min_leaf_rows, min_split_rows),
          .max_features = static_cast<size_t>(options.max_features.value_or(1)),
          .l2 = options.l2.value_or(0)};
}

TrackedVector<SampleIndex> TrainingContext::select_fold_rows(const Folds& folds, uint32_t fold,
                                                             Folds::Role role) const {
  TrackedVector<SampleIndex> rows;
  std::ranges::copy_if(training_rows, std::back_inserter(rows), [&](SampleIndex row) {
    return folds.get_role(dataset.source_rows[row], fold) == role;
  });
  return rows;
}

}  // namespace dtree
