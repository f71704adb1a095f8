#include "learner/histogram/learner.h"

#include <limits>
#include <numeric>

namespace dtree {
namespace {

// Returns the indices of all bins of `column`, including the missing bin.
std::span<const uint8_t> list_column_bins(const BinnedFeature& column) {
  static constexpr auto kAllBins = [] {
    std::array<uint8_t, kBinIndexCount> bins{};
    std::iota(bins.begin(), bins.end(), 0);
    return bins;
  }();
  return {kAllBins.data(), column.bin_count + 1};
}

}  // namespace

HistogramTreeLearner::HistogramTreeLearner(const EncodedFeatures& features,
                                           const TreeParams& params, size_t shard_count,
                                           ThreadPool& thread_pool)
    : features_(features),
      params_(params),
      thread_pool_(thread_pool),
      has_categorical_feature_(
          std::ranges::any_of(features.dataset().training_set.features,
                              [](const UsedFeature& feature) { return feature.group_count > 1; })),
      partition_(shard_count, thread_pool),
      model_tree_partition_(features, tree_, partition_, params.min_leaf_rows, thread_pool),
      histogram_pool_(features.histogram_size()),
      histogram_builder_(features, shard_count, thread_pool),
      shuffled_features_(features.feature_count()) {
  if (params.multiclass_criterion)
    multiclass_splitter_.emplace(features.dataset(), *params.multiclass_criterion);
}

void HistogramTreeLearner::grow_tree(std::span<const SampleIndex> training_rows,
                                     std::span<const SampleIndex> prediction_only_rows,
                                     const GradientPair* gradients, GradientPair gradient_bounds,
                                     uint32_t label, Random random) {
  gradients_ = gradients;
  label_ = label;
  random_ = random;
  std::iota(shuffled_features_.begin(), shuffled_features_.end(), 0);
  histogram_builder_.start_tree(gradients, label);
  tree_.initialize_root(GradientDiscretizer(training_rows.size(), gradient_bounds));
  partition_.initialize_root(training_rows, prediction_only_rows);
  push_if_splittable({0, compute_node_sums(0)}, splittable_nodes_);

  // Depth-first growth has better cache locality, so it is used if the leaf limit cannot apply.
  const size_t max_split_count = params_.max_leaf_count - 1;
  if (params_.max_leaf_count < training_rows.size() / params_.min_leaf_rows) {
    grow_best_first(splittable_nodes_, max_split_count);
  } else {
    grow_depth_first(splittable_nodes_, max_split_count);
  }
  for (const HistogramSplittableNode& node : splittable_nodes_)
    histogram_pool_.release_histogram(node.histogram);
  splittable_nodes_.clear();
  model_tree_partition_.route_rows(training_rows, prediction_only_rows);
}

double HistogramTreeLearner::compute_leaf_value(const TreeNode& leaf,
                                                const GradientSums& sums) const {
  const double hessian = std::max(sums.hessian + params_.l2, std::numeric_limits<double>::min());
  const double unit = leaf.discretizer.get_leaf_value_unit();
  return std::clamp(-sums.gradient / hessian, leaf.bounds.lower * unit, leaf.bounds.upper * unit);
}

bool HistogramTreeLearner::find_best_split(HistogramSplittableNode& splittable) {
  TreeNode& node = tree_[splittable.index];
  const auto finalize_leaf = [&] {
    histogram_pool_.release_histogram(splittable.histogram);
    return false;
  };
  if (!can_split(node) || (params_.splits_until_pure && is_pure(splittable.index)))
    return finalize_leaf();
  if (refine_discretizer(splittable.index)) {
    histogram_pool_.release_histogram(splittable.histogram);
    splittable.histogram = compute_node_sums(splittable.index);
  }
  node.split = search_features(splittable.index, splittable.histogram);
  if (params_.splits_until_pure ? node.split.gain < 0 : node.split.gain <= 0)
    return finalize_leaf();
  // The gains of a MulticlassSplitter are not in fixed point.
  splittable.gain = node.split.gain * (multiclass_splitter_ ? 1 : node.discretizer.get_gain_unit());
  return true;
}

HistogramTreeLearner::Children HistogramTreeLearner::split_node(
    HistogramSplittableNode splittable) {
  const uint32_t left_index = tree_.add_children(splittable.index);
  const TreeNode& parent = tree_[splittable.index];
  apply_monotone_constraint(parent);
  HistogramSplittableNode smaller{left_index, nullptr};
  HistogramSplittableNode larger{parent.right_child(), nullptr};
  if (tree_[smaller.index].row_count() > tree_[larger.index].row_count())
    std::swap(smaller, larger);
  if (splittable.histogram != nullptr && can_split(tree_[larger.index]) &&
      should_build_node_histogram(tree_[larger.index].row_count())) {
    smaller.histogram = histogram_pool_.acquire_histogram();
  }

  const BinReader bin_reader =
      features_.get_bin_reader(parent.split.column_index, parent.row_count());
  partition_.split_node(splittable.index, {parent.split.left_bins, bin_reader, bin_reader},
                        [&](size_t shard) {
                          if (smaller.histogram != nullptr)
                            build_shard_histogram(smaller.index, shard, *smaller.histogram);
                        });
  if (smaller.histogram == nullptr) {
    histogram_pool_.release_histogram(splittable.histogram);
  } else {
    histogram_builder_.merge_shards(*smaller.histogram);
    larger.histogram = splittable.histogram;
    std::ranges::transform(*larger.histogram, *smaller.histogram, larger.histogram->begin(),
                           std::minus());
  }
  return {larger, smaller};
}

bool HistogramTreeLearner::can_split(const TreeNode& node) const {
  return node.depth < params_.max_depth && node.row_count() >= params_.min_split_rows &&
         tree_.leaf_count() < params_.max_leaf_count;
}

bool HistogramTreeLearner::is_pure(uint32_t node_index) const {
  const BinnedDataset& dataset = features_.dataset();
  const std::span<const SampleIndex> rows = partition_.get_training_rows(node_index, 0);
  return std::ranges::all_of(rows, [&](SampleIndex row) {
    return dataset.labels.empty() ? dataset.targets[row] == dataset.targets[rows[0]]
                                  : dataset.labels[row] == dataset.labels[rows[0]];
  });
}

// A histogram of all columns is faster if at least a quarter of the features are sampled, and if
// the node has at least as many values in those features as the histogram has bins.
bool HistogramTreeLearner::should_build_node_histogram(int64_t row_count) const {
  const size_t feature_count = shuffled_features_.size();
  return !multiclass_splitter_ && feature_count > 0 && params_.max_features * 4 >= feature_count &&
         row_count * params_.max_features >= features_.histogram_size();
}

HistogramSplitContext HistogramTreeLearner::make_split_context(const TreeNode& node) const {
  return {node.sums, node.discretizer.row_count_bits, params_.min_leaf_rows,
          params_.l2 * node.discretizer.hessian_scale, node.bounds};
}

// Computes TreeNode::sums from the rows. Returns the node's histogram, or null if it gets none.
NodeHistogram* HistogramTreeLearner::compute_node_sums(uint32_t node_index) {
  const size_t row_count = partition_.count_training_rows(node_index);
  TreeNode& node = tree_[node_index];
  NodeHistogram* histogram = should_build_node_histogram(static_cast<int64_t>(row_count)) &&
                                     !features_.dataset().columns.empty()
                                 ? histogram_pool_.acquire_histogram()
                                 : nullptr;
  HistogramBin sums{0, 0};
  if (histogram != nullptr) {
    thread_pool_.run(partition_.shard_count(),
                     parallel_if(row_count * features_.feature_count() >= kMinParallelValueCount),
                     [&](size_t shard) { build_shard_histogram(node_index, shard, *histogram); });
    histogram_builder_.merge_shards(*histogram);
    for (const uint8_t bin : list_column_bins(features_.get_column(0)))
      sums = sums + (*histogram)[bin];
  } else {
    partition_.for_each_training_row(node_index, [&](SampleIndex row) {
      sums = sums + node.discretizer.discretize_pair(gradients_[row]);
    });
  }
  node.sums = sums;
  return histogram;
}

void HistogramTreeLearner::build_shard_histogram(uint32_t node_index, size_t shard,
                                                 NodeHistogram& histogram) {
  histogram_builder_.build_shard(shard, partition_.get_training_rows(node_index, shard),
                                 tree_[node_index].discretizer, histogram);
}

// Gives the node a finer discretizer if its current one is too coarse. If this returns true, the
// node's sums must be computed again.
bool HistogramTreeLearner::refine_discretizer(uint32_t node_index) {
  // Rounding adds at most one unit to a row's hessian. The discretizer is replaced if the mean
  // hessian is below kMinMeanHessian units, and the new scale is at least kMinScaleRatio times
  // finer.
  constexpr double kMinMeanHessian = 64;
  constexpr double kMinScaleRatio = 16;
  TreeNode& node = tree_[node_index];
  const auto row_count = static_cast<size_t>(node.row_count());
  if (node.discretizer.get_hessian(node.sums) >= kMinMeanHessian * static_cast<double>(row_count))
    return false;
  float max_gradient = 0;
  double hessian_sum = 0;
  partition_.for_each_training_row(node_index, [&](SampleIndex row) {
    max_gradient = std::max(max_gradient, std::abs(gradients_[row].gradient));
    hessian_sum += gradients_[row].hessian;
  });
  const auto mean_hessian = static_cast<float>(hessian_sum / static_cast<double>(row_count));
  // A mean that underflows to 0 would not bound the hessians.
  const GradientDiscretizer refined(
      row_count, {max_gradient, std::max(mean_hessian, std::numeric_limits<float>::min())});
  if (refined.hessian_scale < kMinScaleRatio * node.discretizer.hessian_scale) return false;
  const double unit_ratio = node.discretizer.get_leaf_value_unit() / refined.get_leaf_value_unit();
  node.bounds = {node.bounds.lower * unit_ratio, node.bounds.upper * unit_ratio};
  node.discretizer = refined;
  return true;
}

void HistogramTreeLearner::apply_monotone_constraint(const TreeNode& parent) {
  const int direction = features_.get_column(parent.split.column_index).monotone_direction;
  if (direction == 0) return;
  TreeNode& left = tree_[parent.left_child];
  TreeNode& right = tree_[parent.right_child()];
  const HistogramSplitContext context = make_split_context(parent);
  const double boundary =
      std::midpoint(context.compute_leaf_value(left.sums), context.compute_leaf_value(right.sums));
  set_children_bounds(direction, boundary, left.bounds, right.bounds);
}

// Returns the best split among a random sample of the features. `histogram` may be null.
SplitInfo HistogramTreeLearner::search_features(uint32_t node_index,
                                                const NodeHistogram* histogram) {
  const TreeNode& node = tree_[node_index];
  // With a MulticlassSplitter, categories are ordered by their frequency of one class, which is the
  // class of a random row of the node.
  uint32_t label = label_;
  if (multiclass_splitter_) {
    const std::span<const SampleIndex> node_rows = partition_.get_training_rows(node_index, 0);
    label = features_.dataset().labels[node_rows[random_.next_below(node.row_count())]];
  }
  std::span<const SampleIndex> rows;
  if (histogram == nullptr) rows = prepare_column_search(node_index, label);
  HistogramSplitter splitter(make_split_context(node),
                             has_categorical_feature_ ? estimate_null_gain(node_index) : 0,
                             multiclass_splitter_ ? &*multiclass_splitter_ : nullptr);

  // This is a partial Fisher-Yates shuffle. A feature without a valid split does not count towards
  // max_features.
  const size_t feature_count = shuffled_features_.size();
  size_t splittable_feature_count = 0;
  for (size_t i = 0; i < feature_count && splittable_feature_count < params_.max_features; ++i) {
    if (params_.max_features < feature_count) {
      std::swap(shuffled_features_[i],
                shuffled_features_[i + random_.next_below(feature_count - i)]);
    }
    const uint32_t feature_index = shuffled_features_[i];
    bool has_valid_split = false;
    for (const uint32_t column_index : {features_.get_dataset_column(feature_index),
                                        features_.get_encoded_column(feature_index, label)}) {
      if (column_index == EncodedFeatures::kNoColumn) continue;
      const BinnedFeature& column = features_.get_column(column_index);
      has_valid_split |=
          histogram != nullptr
              ? splitter.search_column(column_index, column, &(*histogram)[column.histogram_offset],
                                       list_column_bins(column))
              : search_column_from_rows(splitter, column_index, rows);
    }
    splittable_feature_count += static_cast<size_t>(has_valid_split);
  }
  return splitter.best_split();
}

// Returns the expected gain of a random split. That is the variance of the gradients per unit of
// hessian, which is estimated from the node's first rows.
double HistogramTreeLearner::estimate_null_gain(uint32_t node_index) const {
  constexpr size_t kMaxSampleSize = 256;
  if (multiclass_splitter_) return multiclass_splitter_->compute_null_gain();
  const TreeNode& node = tree_[node_index];
  const double mean_gradient =
      static_cast<double>(node.sums.gradient) / node.discretizer.get_hessian(node.sums);
  double square_sum = 0;
  double hessian_sum = 0;
  size_t remaining_count = kMaxSampleSize;
  for (size_t shard = 0; shard < partition_.shard_count(); ++shard) {
    std::span<const SampleIndex> rows = partition_.get_training_rows(node_index, shard);
    rows = rows.first(std::min(remaining_count, rows.size()));
    remaining_count -= rows.size();
    for (const SampleIndex row : rows) {
      const HistogramBin row_sums = node.discretizer.discretize_pair(gradients_[row]);
      const double hessian = node.discretizer.get_hessian(row_sums);
      const double deviation = static_cast<double>(row_sums.gradient) - mean_gradient * hessian;
      square_sum += deviation * deviation;
      hessian_sum += hessian;
    }
  }
  return square_sum / hessian_sum;
}

// Returns the node's rows as one list, and stores their gradients in ordered_gradients_. With a
// MulticlassSplitter, a row's gradient is its weight if its class is `label`, and otherwise 0.
std::span<const SampleIndex> HistogramTreeLearner::prepare_column_search(uint32_t node_index,
                                                                         uint32_t label) {
  std::span<const SampleIndex> rows = partition_.get_training_rows(node_index, 0);
  if (partition_.shard_count() > 1) {
    concatenated_rows_.clear();
    partition_.for_each_training_row(node_index,
                                     [&](SampleIndex row) { concatenated_rows_.push_back(row); });
    rows = concatenated_rows_;
  }
  HistogramBin* ordered_gradients = reserve_scratch(ordered_gradients_, rows.size());
  const GradientDiscretizer& discretizer = tree_[node_index].discretizer;
  gather_gradients(discretizer, gradients_, rows, ordered_gradients);
  if (!multiclass_splitter_) return rows;
  multiclass_splitter_->start_node(rows, gradients_);
  const uint16_t* labels = features_.dataset().labels.data();
  for (size_t i = 0; i < rows.size(); ++i) {
    HistogramBin& row_sums = ordered_gradients[i];
    row_sums.gradient =
        labels[rows[i]] == label ? row_sums.get_hessian(discretizer.row_count_bits) : 0;
  }
  return rows;
}

// Builds the histogram of one column and searches it. If there are fewer rows than bins, only the
// non-empty bins are scanned and cleared.
bool HistogramTreeLearner::search_column_from_rows(HistogramSplitter& splitter,
                                                   uint32_t column_index,
                                                   std::span<const SampleIndex> rows) {
  const BinnedFeature& column = features_.get_column(column_index);
  const BinReader bin_reader = features_.get_bin_reader(column_index, rows.size());
  std::array<uint8_t, kBinIndexCount> nonempty_bins;
  std::span<const uint8_t> bins = list_column_bins(column);
  if (rows.size() < bins.size()) {
    const size_t bin_count =
        accumulate_sparse_column(bin_reader, rows, ordered_gradients_.data(),
                                 column_histogram_.data(), nonempty_bins.data());
    bins = {nonempty_bins.data(), bin_count};
  } else {
    thread_pool_.check_for_interrupts();
    accumulate_column(bin_reader, rows, ordered_gradients_.data(), column_histogram_.data());
  }
  if (multiclass_splitter_) multiclass_splitter_->start_column(bin_reader, rows);
  const bool has_valid_split =
      splitter.search_column(column_index, column, column_histogram_.data(), bins);
  for (const uint8_t bin : bins) column_histogram_[bin] = {0, 0};
  return has_valid_split;
}

}  // namespace dtree
