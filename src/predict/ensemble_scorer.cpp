#include "predict/ensemble_scorer.h"

#include <utility>

namespace dtree {

EnsembleScorer::EnsembleScorer(const Model& model, const CompiledEnsemble& ensemble)
    : model_(model), ensemble_(ensemble) {
  total_tree_weight_ = model.compute_total_tree_weight();
  row_ = std::make_unique<CompiledEnsemble::RowState>(ensemble);
  group_sums_.resize(model.get_output_count());
  raw_scores_.resize(model.get_output_count());
  if (model.get_output_count() == 1) return;
  for (const Tree& tree : model.trees) output_index_by_tree_.push_back(tree.output_index);
}

std::span<const double> EnsembleScorer::compute_raw_scores() {
  if (raw_scores_.size() == 1) {
    raw_scores_[0] = ensemble_.sum_leaf_outputs(*row_);
  } else {
    sum_leaves_by_output();
  }
  for (size_t output = 0; output < raw_scores_.size(); ++output) {
    raw_scores_[output] = model_.get_base_score(output) + raw_scores_[output] / total_tree_weight_;
  }
  return raw_scores_;
}

void EnsembleScorer::sum_leaves_by_output() {
  ensemble_.find_leaves(*row_);
  std::ranges::fill(raw_scores_, 0);
  const size_t tree_count = model_.trees.size();
  for (size_t begin = 0; begin < tree_count; begin += kTreesPerSumGroup) {
    const size_t end = std::min(begin + kTreesPerSumGroup, tree_count);
    if (model_.has_multi_output_leaves()) {
      for (size_t i = begin; i < end; ++i) {
        const Tree& tree = model_.trees[i];
        for (const auto [label, probability] :
             tree.probabilities[ensemble_.get_model_node_index(row_->leaf_ids[i])]) {
          group_sums_[label] += tree.weight * probability;
        }
      }
    } else {
      for (size_t i = begin; i < end; ++i)
        group_sums_[output_index_by_tree_[i]] += ensemble_.get_leaf_output(row_->leaf_ids[i]);
    }
    for (size_t output = 0; output < raw_scores_.size(); ++output) {
      raw_scores_[output] += std::exchange(group_sums_[output], 0);
    }
  }
}

}  // namespace dtree
