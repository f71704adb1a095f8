// The cross-validation driver for every training method: it assigns the folds, runs each candidate
// on each fold, ranks the candidates and builds the CvRecord.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "common/thread_pool.h"
#include "model/cv_record.h"
#include "train/folds.h"

namespace dtree {

struct CvResult {
  CvRecord record;
  size_t best_index;  // The index of the best candidate in the caller's list.
};

class CrossValidator {
 public:
  using FoldTask = std::function<void(size_t candidate_index, uint32_t fold)>;
  using FoldScorer = std::function<double(size_t candidate_index, uint32_t fold)>;

  // `shuffled_rows` is the result of shuffle_rows(). Throws if the column of the option "cv_time"
  // or "cv_group" has a single distinct value.
  CrossValidator(const TrainingSet& set, const TrainingConfig& config,
                 std::span<const RowIndex> shuffled_rows, ThreadPool& thread_pool);

  const Folds& folds() const { return folds_; }

  // The number of folds that are evaluated, which is all of them unless it has been limited.
  uint32_t fold_count() const { return fold_count_; }
  void limit_fold_count(size_t max_count) {
    fold_count_ = static_cast<uint32_t>(std::min<size_t>(fold_count_, max_count));
  }

  // Calls `task` for each candidate and fold. The first `max_pooled_task_count` calls are tasks of
  // the thread pool under `policy`. The others follow sequentially, so each can use all threads.
  void run_folds(size_t candidate_count, ExecutionPolicy policy, const FoldTask& task,
                 size_t max_pooled_task_count = SIZE_MAX) const;

  // Sorts `candidates` from best to worst, keeping the order of ties. Throws if the metric is
  // undefined on every fold.
  CvResult rank_candidates(std::vector<CvCandidate> candidates) const;

  // Runs and ranks `candidates` for a method that gets one score per candidate and fold.
  CvResult evaluate_candidates(std::span<const Options> candidates, ExecutionPolicy policy,
                               const FoldScorer& score_fold) const;

 private:
  const Folds folds_;
  const Metric metric_;
  ThreadPool& thread_pool_;
  uint32_t fold_count_;
};

}  // namespace dtree
