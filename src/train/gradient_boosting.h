// Gradient boosting (Friedman, 2001) with Newton steps.
//
// An iteration computes the gradients at the current scores, samples the training rows, and then
// does the following for each output:
// 1. It grows a tree on the sampled rows.
// 2. It records the leaf of each row, so that the next two passes read memory sequentially.
// 3. It computes the leaf values from double-precision sums.
// 4. It adds the leaf values to the scores.
//
// With several outputs, each thread grows whole trees. With one, each thread processes a shard of
// the rows of every node.
#pragma once

#include <memory>

#include "learner/histogram/tree_converter.h"
#include "train/model_size_budget.h"
#include "train/objective.h"
#include "train/training_context.h"

namespace dtree {

class Booster {
 public:
  // The booster learns from `training_rows`, and also maintains scores for `prediction_only_rows`.
  // Both must be ascending. Unless `keeps_trees` is true, it only updates the scores.
  Booster(const TrainingContext& context, TrackedVector<SampleIndex> training_rows,
          TrackedVector<SampleIndex> prediction_only_rows, bool keeps_trees);

  void run_iteration();
  double compute_loss(std::span<const SampleIndex> rows) const {
    return objective_->compute_loss(scores_.data(), rows);
  }

  // Returns the trees of the first `iteration_count` iterations, and the current scores of the
  // context's test rows.
  TrainingResult take_result(size_t iteration_count) &&;

 private:
  // The state of one thread for the tree that it is growing.
  struct ThreadState {
    ThreadState(const EncodedFeatures& features, const TreeParams& params, size_t shard_count,
                ThreadPool& thread_pool)
        : learner(features, params, shard_count, thread_pool) {}

    HistogramTreeLearner learner;
    std::vector<double> leaf_values;     // This is indexed like the nodes of learner.tree().
    TrackedVector<uint32_t> leaf_slots;  // This is indexed by SampleIndex. See get_leaf_slot.
    TrackedVector<uint32_t> partition_node_indices;  // See TreeConverter::build_tree.
  };

  std::vector<GradientPair> compute_gradients();
  void sample_training_rows(Random random);
  ThreadState& get_thread_state();
  void fit_tree(ThreadState& state, uint32_t output, GradientPair gradient_bounds, Random random);
  void assign_leaf_slots(ThreadState& state) const;
  void compute_leaf_values(ThreadState& state, const double* scores,
                           const GradientPair* gradients) const;
  void renew_leaf_values(ThreadState& state, const double* scores) const;
  void enforce_monotone_constraints(const GrowingTree& tree, std::span<double> node_values) const;
  void update_scores(const ThreadState& state, double* scores) const;
  Tree build_model_tree(ThreadState& state, uint32_t output);

  const TrainingContext& context_;
  const BinnedDataset& dataset_;
  ThreadPool& thread_pool_;
  const TrackedVector<SampleIndex> training_rows_;
  const TrackedVector<SampleIndex> prediction_only_rows_;
  const bool keeps_trees_;
  const EncodedFeatures features_;
  const std::unique_ptr<const Objective> objective_;
  TreeConverter converter_;
  std::vector<std::optional<ThreadState>> thread_states_;
  TrackedVector<double> scores_;  // See objective.h for the layout of this and of `gradients_`.
  TrackedVector<GradientPair> gradients_;
  // With "subsample" below 1, these replace the two lists of rows for the current iteration.
  TrackedVector<SampleIndex> sampled_rows_;
  TrackedVector<SampleIndex> unsampled_rows_;
  size_t iteration_ = 0;
  std::vector<Tree> trees_;
  ModelSizeBudget size_budget_;
};

}  // namespace dtree
