#include "train/oob_metrics.h"

#include "common/json.h"
#include "model/link.h"
#include "train/validation_set.h"

namespace dtree {
namespace {

size_t count_forest_outputs(const BinnedDataset& dataset) {
  return dataset.training_set.class_count > 2 ? dataset.training_set.class_count : 1;
}

}  // namespace

OobPredictions::OobPredictions(const BinnedDataset& dataset, size_t row_limit)
    : dataset_(dataset),
      class_count_(dataset.training_set.class_count),
      output_count_(count_forest_outputs(dataset)),
      scores_(row_limit * output_count_, 0),
      tree_counts_(row_limit, 0) {}

size_t OobPredictions::choose_row_limit(const BinnedDataset& dataset) {
  constexpr size_t kMaxScoreCount = size_t{1} << 20;
  return std::min(dataset.row_count(), kMaxScoreCount / count_forest_outputs(dataset));
}

void OobPredictions::add_tree(const Tree& tree, std::span<const LeafAssignment> assignments) {
  for (const auto [row, node_index, leaf_index] : assignments) {
    ++tree_counts_[row];
    if (class_count_ == 0) {
      scores_[row] += tree.stats[node_index].value;
    } else if (output_count_ == 1) {
      const ClassProbability last_class = tree.probabilities[leaf_index].back();
      scores_[row] += last_class.label == class_count_ - 1 ? last_class.probability : 0;
    } else {
      for (const auto [label, probability] : tree.probabilities[leaf_index])
        scores_[row * output_count_ + label] += probability;
    }
  }
}

void OobPredictions::average_scores() {
  for (size_t i = 0; i < scores_.size(); ++i)
    scores_[i] /= std::max(1U, tree_counts_[i / output_count_]);
}

std::string OobPredictions::compute_metrics(ThreadPool& thread_pool) const {
  TrackedVector<SampleIndex> rows;
  for (SampleIndex row = 0; row < tree_counts_.size(); ++row) {
    if (tree_counts_[row] > 0) rows.push_back(row);
  }
  Json metrics = {{"rows", rows.size()}};
  if (rows.empty()) return metrics.dump();
  using enum Metric;
  std::vector<ClassProbability> probabilities;
  const auto predict_row = [&](size_t i) {
    return apply_inverse_link(Link::kIdentity, class_count_, get_scores(rows[i]), probabilities);
  };
  const TrackedVector<RowIndex> source_rows = dataset_.get_source_rows(rows);
  for (const Metric metric :
       class_count_ > 0 ? std::vector{kAccuracy, kBalancedAccuracy, kLogLoss, kBrier, kRocAuc}
                        : std::vector{kMse, kRmse, kMae, kR2}) {
    thread_pool.check_for_interrupts();
    metrics[get_name(metric)] =
        ValidationSet(dataset_.training_set, source_rows, metric).compute_score(predict_row);
  }
  return metrics.dump();
}

}  // namespace dtree
