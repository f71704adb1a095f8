// Finds a forest's best split by Gini impurity or entropy, where one gradient per row cannot
// express the criterion: for three or more classes, and for entropy.
//
// There is no histogram per class. The scan moves the rows of each bin to the left side one at a
// time and updates the impurities incrementally, so its cost does not grow with the class count.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "learner/data_partition.h"
#include "learner/histogram/split_info.h"

namespace dtree {

class MulticlassSplitter {
 public:
  MulticlassSplitter(const BinnedDataset& dataset, Criterion criterion);

  // The weight of a row is the hessian in `gradients`, which is indexed by SampleIndex.
  void start_node(std::span<const SampleIndex> rows, const GradientPair* gradients);
  // `rows` must be those that were passed to start_node.
  void start_column(BinReader bin_reader, std::span<const SampleIndex> rows);

  // Returns the best split of the current column that sends a prefix of `bins` left. Its gain is
  // the decrease of the impurity times the node's weight.
  BinSplit find_best_bin(std::span<const uint8_t> bins, size_t min_left_bin_count,
                         int64_t min_leaf_rows);
  // Returns the expected gain of a random split of the current node.
  double compute_null_gain() const;

 private:
  // The rows of each bin form a singly linked list within `entries_`.
  struct RowEntry {
    float weight;
    uint32_t label;
    uint32_t next_index;
  };

  template <bool kIsEntropy>
  BinSplit scan_bins(std::span<const uint8_t> bins, size_t min_left_bin_count,
                     int64_t min_leaf_rows);

  const BinnedDataset& dataset_;
  const bool is_entropy_;
  TrackedVector<RowEntry> entries_;
  std::array<uint32_t, kBinIndexCount> list_heads_{};
  std::vector<uint32_t> node_labels_;  // These are the distinct labels of the node's rows.
  std::vector<double> class_weights_;
  std::vector<double> left_class_weights_;
  double node_weight_ = 0;
};

}  // namespace dtree
