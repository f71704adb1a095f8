// A forest's predictions for the rows that its trees were not trained on, and the metrics of those
// predictions. The rows are the out-of-bag rows of each tree, or the test rows of a fold.
#pragma once

#include <span>
#include <string>

#include "dataset/binned_dataset.h"

namespace dtree {

// The leaf that one row reaches in one tree.
struct LeafAssignment {
  SampleIndex row;
  NodeIndex node_index;
  uint32_t leaf_index;  // This counts only leaves, like Tree::probabilities during training.
};

class OobPredictions {
 public:
  // Covers the rows whose index is below `row_limit`.
  OobPredictions(const BinnedDataset& dataset, size_t row_limit);

  // Returns the `row_limit` for out-of-bag metrics, which bounds their memory and time. The dataset
  // is shuffled, so its first rows are a random sample.
  static size_t choose_row_limit(const BinnedDataset& dataset);

  void add_tree(const Tree& tree, std::span<const LeafAssignment> assignments);
  // Converts the sums to means. Call this once after the last tree, before the functions below.
  void average_scores();

  // Returns the predicted value, the probability of the second of two classes, or the probabilities
  // of three or more classes.
  std::span<const double> get_scores(SampleIndex row) const {
    return {&scores_[row * output_count_], output_count_};
  }
  // Returns a JSON object with the metrics over the rows that at least one tree predicted.
  std::string compute_metrics(ThreadPool& thread_pool) const;

 private:
  const BinnedDataset& dataset_;
  const size_t class_count_;
  const size_t output_count_;
  TrackedVector<double> scores_;
  TrackedVector<uint32_t> tree_counts_;
};

}  // namespace dtree
