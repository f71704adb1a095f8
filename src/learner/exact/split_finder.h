// Finds the best split of a node over all features, by choosing a splitter for each feature.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "learner/exact/categorical_splitter.h"
#include "learner/exact/histogram.h"
#include "learner/exact/numeric_splitter.h"
#include "learner/exact/presorted_splitter.h"
#include "learner/exact/split_info.h"

namespace dtree::exact {

struct BestSplit {
  SplitInfo split;
  // split.gain in the units of the original weights and targets, comparable between nodes.
  double dequantized_gain = 0;
};

// All threads of the pool may call one SplitFinder concurrently.
class SplitFinder {
 public:
  SplitFinder(const TrainingSet& set, const ExactBinnedDataset& dataset, const Options& options,
              ThreadPool& thread_pool);

  // `histogram` may be empty and presorted.rows may be null. They affect only the running time.
  BestSplit find_best_split(std::span<const RowIndex> row_indices, int64_t min_leaf_rows,
                            const TargetQuantizer& quantizer, const Histogram& histogram,
                            PresortedNode presorted);

  std::shared_ptr<PresortedRows> presort_rows(RowRange range,
                                              std::span<const RowIndex> row_indices);

 private:
  struct alignas(64) ThreadState {
    NumericSplitter numeric_splitter;
    CategoricalSplitter categorical_splitter;
    PresortedSplitter presorted_splitter;
    PresortedRows::Scratch presort_scratch;
    TrackedVector<int64_t> node_sums;
    TrackedVector<double> bin_gain_bounds;
  };

  const int64_t* compute_node_sums(std::span<const RowIndex> row_indices,
                                   const TargetQuantizer& quantizer, const Histogram& histogram);
  void search_feature_rows(const SplitContext& context, uint32_t feature_index, SplitInfo& best);
  void search_without_histogram(const SplitContext& context, PresortedNode presorted,
                                SplitInfo& best);
  void search_with_histogram(const SplitContext& context, const Histogram& histogram,
                             SplitInfo& best);
  void locate_split_bins(const Histogram& histogram, size_t sum_count, SplitInfo& split) const;

  // Calls search(task_index, best split of the calling thread) for each task, and merges the
  // results into `best`. `value_count` is the number of feature values that all tasks read.
  template <typename Search>
  void run_searches(size_t task_count, size_t value_count, SplitInfo& best, Search search);

  ThreadState& get_thread_state() { return thread_states_[ThreadPool::get_thread_index()]; }

  const TrainingSet& set_;
  const ExactBinnedDataset& dataset_;
  const Options& options_;
  ThreadPool& thread_pool_;
  std::vector<ThreadState> thread_states_;
};

}  // namespace dtree::exact
