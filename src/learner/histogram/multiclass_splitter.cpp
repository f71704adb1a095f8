#include "learner/histogram/multiclass_splitter.h"

#include <utility>

#include "common/math.h"

namespace dtree {
namespace {

constexpr uint32_t kEndOfList = UINT32_MAX;

// For class weights w that sum to W, W times the impurity is
//   W - sum(w^2) / W            for Gini impurity, and
//   W log W - sum(w log w)      for entropy.
// This returns one term of the sum, so moving a row changes only the term of its class.
template <bool kIsEntropy>
double compute_class_term(double class_weight) {
  if constexpr (kIsEntropy)
    return class_weight > 0 ? class_weight * deterministic_log(class_weight) : 0;
  return class_weight * class_weight;
}

// Returns -W times the impurity, up to a term that cancels between a node and its children.
template <bool kIsEntropy>
double compute_weighted_purity(double term_sum, double total_weight) {
  return kIsEntropy ? term_sum - compute_class_term<true>(total_weight) : term_sum / total_weight;
}

}  // namespace

MulticlassSplitter::MulticlassSplitter(const BinnedDataset& dataset, Criterion criterion)
    : dataset_(dataset),
      is_entropy_(criterion == Criterion::kEntropy),
      class_weights_(dataset.training_set.class_count),
      left_class_weights_(class_weights_) {}

void MulticlassSplitter::start_node(std::span<const SampleIndex> rows,
                                    const GradientPair* gradients) {
  for (const uint32_t label : node_labels_) class_weights_[label] = 0;
  node_labels_.clear();
  entries_.resize(rows.size());
  node_weight_ = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    entries_[i] = {gradients[rows[i]].hessian, dataset_.labels[rows[i]], kEndOfList};
    const RowEntry& entry = entries_[i];
    if (class_weights_[entry.label] == 0) node_labels_.push_back(entry.label);
    class_weights_[entry.label] += entry.weight;
    node_weight_ += entry.weight;
  }
}

void MulticlassSplitter::start_column(BinReader bin_reader, std::span<const SampleIndex> rows) {
  list_heads_.fill(kEndOfList);
  for (uint32_t i = 0; i < rows.size(); ++i)
    entries_[i].next_index = std::exchange(list_heads_[bin_reader[rows[i]]], i);
}

BinSplit MulticlassSplitter::find_best_bin(std::span<const uint8_t> bins, size_t min_left_bin_count,
                                           int64_t min_leaf_rows) {
  return is_entropy_ ? scan_bins<true>(bins, min_left_bin_count, min_leaf_rows)
                     : scan_bins<false>(bins, min_left_bin_count, min_leaf_rows);
}

// For k classes and unit weights, twice the entropy gain of a random split follows a chi-squared
// distribution with k - 1 degrees of freedom. The expected Gini gain is the node's Gini impurity.
double MulticlassSplitter::compute_null_gain() const {
  double square_sum = 0;
  for (const uint32_t label : node_labels_)
    square_sum += compute_class_term<false>(class_weights_[label]);
  const double unit_weight_gain = is_entropy_ ? static_cast<double>(node_labels_.size() - 1) / 2
                                              : 1 - square_sum / node_weight_ / node_weight_;
  return unit_weight_gain * node_weight_ / static_cast<double>(entries_.size());
}

template <bool kIsEntropy>
BinSplit MulticlassSplitter::scan_bins(std::span<const uint8_t> bins, size_t min_left_bin_count,
                                       int64_t min_leaf_rows) {
  double left_term_sum = 0;
  double right_term_sum = 0;
  for (const uint32_t label : node_labels_) {
    left_class_weights_[label] = 0;
    right_term_sum += compute_class_term<kIsEntropy>(class_weights_[label]);
  }
  const double node_purity = compute_weighted_purity<kIsEntropy>(right_term_sum, node_weight_);
  double left_weight = 0;
  int64_t left_row_count = 0;
  BinSplit best_split;
  for (size_t left_bin_count = 1; left_bin_count < bins.size(); ++left_bin_count) {
    for (uint32_t i = list_heads_[bins[left_bin_count - 1]]; i != kEndOfList;
         i = entries_[i].next_index) {
      const float weight = entries_[i].weight;
      const uint32_t label = entries_[i].label;
      const double left_class_weight = left_class_weights_[label];
      left_class_weights_[label] += weight;
      const double right_class_weight = class_weights_[label] - left_class_weight;
      left_term_sum += compute_class_term<kIsEntropy>(left_class_weight + weight) -
                       compute_class_term<kIsEntropy>(left_class_weight);
      right_term_sum += compute_class_term<kIsEntropy>(right_class_weight - weight) -
                        compute_class_term<kIsEntropy>(right_class_weight);
      left_weight += weight;
      ++left_row_count;
    }
    if (std::ssize(entries_) - left_row_count < min_leaf_rows || left_weight >= node_weight_) break;
    if (left_bin_count < min_left_bin_count || left_row_count < min_leaf_rows) continue;
    const double children_purity =
        compute_weighted_purity<kIsEntropy>(left_term_sum, left_weight) +
        compute_weighted_purity<kIsEntropy>(right_term_sum, node_weight_ - left_weight);
    const double gain = std::max(0.0, children_purity - node_purity);
    if (gain > best_split.gain) best_split = {gain, left_bin_count};
  }
  return best_split;
}

}  // namespace dtree
