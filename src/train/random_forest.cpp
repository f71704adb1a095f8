#include "train/random_forest.h"

#include "common/math.h"
#include "learner/histogram/tree_converter.h"
#include "train/model_size_budget.h"
#include "train/oob_metrics.h"

namespace dtree {
namespace {

// Returns the targets scaled into [-1, 1], indexed by SampleIndex. Label 1 becomes 0.5 and the
// others -0.5. Numeric targets are centered on the median of a sample, which an outlier cannot
// move.
TrackedVector<float> normalize_targets(const BinnedDataset& dataset) {
  constexpr ptrdiff_t kMedianSampleSize = 101;
  const TrackedVector<double>& targets = dataset.targets;
  TrackedVector<float> normalized(dataset.row_count());
  std::ranges::transform(dataset.labels, normalized.begin(),
                         [](uint16_t label) { return label == 1 ? 0.5F : -0.5F; });
  if (targets.empty()) return normalized;
  std::vector<double> sample(targets.begin(),
                             targets.begin() + std::min(std::ssize(targets), kMedianSampleSize));
  std::ranges::sort(sample);
  const double median = sample[sample.size() / 2];
  const auto [min_target, max_target] = std::ranges::minmax(targets);
  const double scale = compute_unit_scale(std::max(max_target - median, median - min_target));
  std::ranges::transform(targets, normalized.begin(), [&](double target) {
    return static_cast<float>((target - median) * scale);
  });
  return normalized;
}

TreeParams make_forest_tree_params(const TrainingContext& context) {
  TreeParams params = context.make_tree_params(context.training_rows.size());
  params.splits_until_pure = true;
  const Criterion criterion = context.options.criterion;
  if (context.dataset.training_set.class_count > 2 || criterion == Criterion::kEntropy)
    params.multiclass_criterion = criterion;
  return params;
}

struct BootstrapTree {
  Tree tree;
  TrackedVector<LeafAssignment> assignments;  // These are for the out-of-bag rows or the test rows.
};

// Grows one tree after another on one thread.
class BootstrapTreeBuilder {
 public:
  // Out-of-bag rows with an index below `oob_row_limit` are routed to leaves for the OOB metrics.
  BootstrapTreeBuilder(const TrainingContext& context, const EncodedFeatures& features,
                       TreeConverter& converter, std::span<const float> normalized_targets,
                       size_t oob_row_limit)
      : context_(context),
        dataset_(context.dataset),
        converter_(converter),
        normalized_targets_(normalized_targets),
        oob_row_limit_(static_cast<SampleIndex>(oob_row_limit)),
        learner_(features, make_forest_tree_params(context), 1, context.thread_pool),
        draw_counts_(dataset_.row_count()),
        gradients_(dataset_.row_count()),
        class_weights_(dataset_.training_set.class_count) {}

  BootstrapTree build_tree(Random random) {
    const float max_weight = draw_bootstrap_sample(random);
    learner_.grow_tree(in_bag_rows_, context_.is_final_fit() ? oob_rows_ : context_.test_rows,
                       gradients_.data(), {max_weight, max_weight}, /*label=*/1, random);
    const ModelTreePartition& stored = learner_.model_tree_partition();
    const DataPartition& partition = stored.get_partition();
    BootstrapTree result{converter_.build_tree(stored, partition_node_indices_), {}};
    result.assignments.reserve(partition.get_prediction_only_rows(0, 0).size());
    uint32_t leaf_index = 0;
    for (NodeIndex node_index = 0; node_index < partition_node_indices_.size(); ++node_index) {
      const uint32_t stored_index = partition_node_indices_[node_index];
      const std::span<const SampleIndex> stored_rows = partition.get_training_rows(stored_index, 0);
      NodeStats& stats = result.tree.stats[node_index];
      stats.sample_count = static_cast<uint32_t>(stored_rows.size());
      if (!result.tree.nodes[node_index].is_leaf()) continue;
      const std::span<const SampleIndex> grown_rows =
          learner_.partition().get_training_rows(stored.nodes()[stored_index].grown_index, 0);
      dataset_.labels.empty() ? compute_regression_leaf(grown_rows, stats)
                              : compute_classification_leaf(grown_rows, stats, result.tree);
      if (stored.is_rerouted()) {
        stats.weight = 0;
        for (const SampleIndex row : stored_rows) stats.weight += get_bootstrap_weight(row);
      }
      for (const SampleIndex row : partition.get_prediction_only_rows(stored_index, 0))
        result.assignments.push_back({row, node_index, leaf_index});
      ++leaf_index;
    }
    return result;
  }

 private:
  // Samples rows with replacement, and fills the row lists and the gradients. A row is listed once,
  // with its weight multiplied by its draw count. Returns the maximum of those weights.
  float draw_bootstrap_sample(Random& random) {
    const std::span<const SampleIndex> rows = context_.training_rows;
    const auto draw_count = static_cast<size_t>(
        std::ceil(context_.options.subsample.value_or(1) * static_cast<double>(rows.size())));
    std::ranges::fill(draw_counts_, 0);
    for (size_t i = 0; i < draw_count; ++i) ++draw_counts_[rows[random.next_below(rows.size())]];

    in_bag_rows_.resize(rows.size());
    oob_rows_.resize(rows.size());
    const SampleIndex oob_row_limit = oob_row_limit_;
    size_t in_bag_count = 0;
    size_t oob_count = 0;
    float max_weight = 0;
    for (const SampleIndex row : rows) {
      const float weight = to_float_weight(get_bootstrap_weight(row));
      gradients_[row] = {-weight * normalized_targets_[row], weight};
      max_weight = std::max(max_weight, weight);
      // Writing the row to both lists avoids an unpredictable branch.
      in_bag_rows_[in_bag_count] = oob_rows_[oob_count] = row;
      in_bag_count += static_cast<size_t>(draw_counts_[row] > 0);
      oob_count += static_cast<size_t>(draw_counts_[row] == 0 && row < oob_row_limit);
    }
    in_bag_rows_.resize(in_bag_count);
    oob_rows_.resize(oob_count);
    return max_weight;
  }

  double get_bootstrap_weight(SampleIndex row) const {
    return draw_counts_[row] * dataset_.get_weight(row);
  }

  // Sums differences from the target of the row of maximum weight, so that equal targets give
  // exactly their value, and an outlier of negligible weight costs no precision.
  void compute_regression_leaf(std::span<const SampleIndex> rows, NodeStats& stats) const {
    const double origin = dataset_.targets[dataset_.find_max_weight_row(rows)];
    double sum = 0;
    for (const SampleIndex row : rows) {
      stats.weight += get_bootstrap_weight(row);
      sum += get_bootstrap_weight(row) * (dataset_.targets[row] - origin);
    }
    stats.value = origin + sum / stats.weight;
    for (const SampleIndex row : rows) {
      const double deviation = dataset_.targets[row] - stats.value;
      stats.impurity += get_bootstrap_weight(row) * deviation * deviation;
    }
    stats.impurity /= stats.weight;
  }

  // Sets the leaf's weight, and appends its class probabilities to `tree`.
  void compute_classification_leaf(std::span<const SampleIndex> rows, NodeStats& stats,
                                   Tree& tree) {
    probabilities_.clear();
    for (const SampleIndex row : rows) {
      double& class_weight = class_weights_[dataset_.labels[row]];
      if (class_weight == 0) probabilities_.push_back({dataset_.labels[row], 0});
      class_weight += get_bootstrap_weight(row);
    }
    std::ranges::sort(probabilities_, {}, &ClassProbability::label);
    for (const ClassProbability& entry : probabilities_)
      stats.weight += class_weights_[entry.label];
    for (auto& [label, probability] : probabilities_)
      probability = std::exchange(class_weights_[label], 0) / stats.weight;
    tree.probabilities.push_back(probabilities_);
  }

  const TrainingContext& context_;
  const BinnedDataset& dataset_;
  TreeConverter& converter_;
  const std::span<const float> normalized_targets_;
  const SampleIndex oob_row_limit_;
  HistogramTreeLearner learner_;
  TrackedVector<uint8_t> draw_counts_;  // This and `gradients_` are indexed by SampleIndex.
  TrackedVector<GradientPair> gradients_;
  TrackedVector<SampleIndex> in_bag_rows_;
  TrackedVector<SampleIndex> oob_rows_;
  TrackedVector<uint32_t> partition_node_indices_;  // See TreeConverter::build_tree.
  std::vector<double> class_weights_;               // These are all zero between leaves.
  std::vector<ClassProbability> probabilities_;
};

class ForestTrainer {
 public:
  explicit ForestTrainer(const TrainingContext& context)
      : context_(context),
        tree_count_(context.options.n_trees.value_or(1)),
        oob_row_limit_(context.is_final_fit() ? OobPredictions::choose_row_limit(context.dataset)
                                              : context.dataset.row_count()),
        predictions_(context.dataset, oob_row_limit_) {}

  TrainingResult fit_trees() && {
    constexpr size_t kMinParallelTotalRowCount = 12'500;
    ThreadPool& thread_pool = context_.thread_pool;
    const EncodedFeatures features(context_.dataset, context_.training_rows, thread_pool);
    const TrackedVector<float> targets = normalize_targets(context_.dataset);
    TreeConverter converter(features);
    std::vector<std::optional<BootstrapTreeBuilder>> builders(thread_pool.get_thread_count());
    const auto fit_tree = [&](size_t tree_index) {
      std::optional<BootstrapTreeBuilder>& builder = builders[ThreadPool::get_thread_index()];
      if (!builder) builder.emplace(context_, features, converter, targets, oob_row_limit_);
      const Random random = Random(context_.options.seed).derive_stream(tree_index);
      collect_tree(tree_index, builder->build_tree(random));
      thread_pool.progress().advance(1);
    };
    const size_t total_row_count = tree_count_ * context_.training_rows.size();
    thread_pool.run(tree_count_, parallel_if(total_row_count >= kMinParallelTotalRowCount),
                    fit_tree);

    predictions_.average_scores();
    if (context_.is_final_fit()) result_.oob_metrics = predictions_.compute_metrics(thread_pool);
    for (const SampleIndex row : context_.test_rows)
      std::ranges::copy(predictions_.get_scores(row), std::back_inserter(result_.test_scores));
    return std::move(result_);
  }

 private:
  // Trees finish in any order. They are buffered and added in index order, so that the sums of the
  // predictions do not depend on the threads.
  void collect_tree(size_t tree_index, BootstrapTree finished_tree) {
    const std::lock_guard lock(mutex_);
    pending_trees_.emplace(tree_index, std::move(finished_tree));
    while (auto entry = pending_trees_.extract(next_tree_index_)) {
      Tree& tree = entry.mapped().tree;
      predictions_.add_tree(tree, entry.mapped().assignments);
      if (context_.is_final_fit()) {
        size_budget_.add_tree(tree, context_.dataset.training_set.class_count);
        size_budget_.check_projected_size(tree_count_);
        result_.trees.push_back(std::move(tree));
      }
      ++next_tree_index_;
    }
  }

  const TrainingContext& context_;
  const size_t tree_count_;
  const size_t oob_row_limit_;
  std::mutex mutex_;  // This protects the members below while trees are growing.
  OobPredictions predictions_;
  std::map<size_t, BootstrapTree> pending_trees_;
  size_t next_tree_index_ = 0;
  ModelSizeBudget size_budget_;
  TrainingResult result_;
};

}  // namespace

TrainingResult fit_forest(const TrainingContext& context) {
  return ForestTrainer(context).fit_trees();
}

}  // namespace dtree
