// The loss functions of gradient boosting. To add one, derive a class from Objective in
// objective.cpp and return it from make_objective.
//
// Arrays of scores and of gradients are indexed by output * dataset.row_count() + SampleIndex.
// There is one output per class for a multiclass target, and otherwise only one.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "dataset/binned_dataset.h"
#include "train/objective_kernels.h"

namespace dtree {

class Objective {
 public:
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  Link link() const { return link_; }
  size_t output_count() const { return base_scores_.size(); }
  // These are the constant scores that minimize the loss on the training rows.
  const std::vector<double>& base_scores() const { return base_scores_; }

  // Computes the weighted gradients of all outputs for the rows in [begin, end), which must be at
  // most kGradientBlockSize rows. An objective may scale its gradients so that they fit a float.
  void compute_gradients(const double* scores, size_t begin, size_t end,
                         GradientPair* gradients) const;

  // Adds the weighted gradient pair of each row in [begin, end) to sums[sum_indices[row]]. `scores`
  // and `gradients` point to the elements of one output.
  virtual void accumulate_gradients(const double* scores, const GradientPair* gradients,
                                    size_t begin, size_t end, const uint32_t* sum_indices,
                                    GradientSums* sums) const;
  // Converts a Newton step in the units of the gradients into a change of the score.
  virtual double convert_newton_step(double newton_step) const { return newton_step; }

  // A loss whose second derivative is zero has no Newton step. It computes the value of a leaf from
  // the leaf's rows instead, like RenewTreeOutput in LightGBM.
  virtual bool renews_leaf_values() const { return false; }
  virtual double renew_leaf_value(const double* /*scores*/,
                                  std::span<const SampleIndex> /*leaf_rows*/) const {
    return 0;
  }

  // Returns the weighted sum of the losses of `rows`, up to terms that do not depend on `scores`.
  virtual double compute_loss(const double* scores, std::span<const SampleIndex> rows) const = 0;

 protected:
  Objective(const BinnedDataset& dataset, Link link) : dataset_(dataset), link_(link) {}

  virtual void compute_unweighted_gradients(const double* scores, size_t begin, size_t end,
                                            GradientPair* gradients) const = 0;

  const BinnedDataset& dataset_;
  const Link link_;
  std::vector<double> base_scores_;
};

// Throws if the loss in `options` is undefined for the targets. `target_name` is for that error.
std::unique_ptr<const Objective> make_objective(const BinnedDataset& dataset,
                                                std::span<const SampleIndex> training_rows,
                                                const Options& options,
                                                std::string_view target_name);

}  // namespace dtree
