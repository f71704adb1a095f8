#include "learner/exact/split_finder.h"

#include <algorithm>

namespace dtree::exact {
namespace {

// A search over no more values than this is too short to need interrupt checks.
constexpr size_t kMaxUninterruptedValueCount = 10'000;

}  // namespace

SplitFinder::SplitFinder(const TrainingSet& set, const ExactBinnedDataset& dataset,
                         const Options& options, ThreadPool& thread_pool)
    : set_(set),
      dataset_(dataset),
      options_(options),
      thread_pool_(thread_pool),
      thread_states_(thread_pool.get_thread_count()) {}

BestSplit SplitFinder::find_best_split(std::span<const RowIndex> row_indices, int64_t min_leaf_rows,
                                       const TargetQuantizer& quantizer, const Histogram& histogram,
                                       PresortedNode presorted) {
  const int64_t* node_sums = compute_node_sums(row_indices, quantizer, histogram);
  const GainCalculator calculator(options_.criterion, quantizer, node_sums);
  const SplitContext context{set_,
                             row_indices,
                             quantizer,
                             node_sums,
                             calculator,
                             min_leaf_rows,
                             options_.cardinality_penalty_factor,
                             thread_pool_};
  BestSplit best;
  if (histogram.empty()) {
    search_without_histogram(context, presorted, best.split);
  } else {
    search_with_histogram(context, histogram, best.split);
    if (best.split.is_valid()) locate_split_bins(histogram, quantizer.sum_count(), best.split);
  }
  best.dequantized_gain = calculator.dequantize_gain(best.split.gain);
  return best;
}

std::shared_ptr<PresortedRows> SplitFinder::presort_rows(RowRange range,
                                                         std::span<const RowIndex> row_indices) {
  auto presorted = std::make_shared<PresortedRows>(set_, range, row_indices);
  const size_t value_count = row_indices.size() * set_.features.size();
  thread_pool_.run(set_.features.size(), parallel_if(value_count >= kMinParallelValueCount),
                   [&](size_t feature_index) {
                     presorted->sort_feature(feature_index, get_thread_state().presort_scratch);
                   });
  return presorted;
}

const int64_t* SplitFinder::compute_node_sums(std::span<const RowIndex> row_indices,
                                              const TargetQuantizer& quantizer,
                                              const Histogram& histogram) {
  TrackedVector<int64_t>& storage = get_thread_state().node_sums;
  storage.assign(quantizer.sum_count(), 0);
  int64_t* node_sums = storage.data();
  dispatch_sum_layout(quantizer, [&](auto is_multiclass) {
    if (histogram.empty()) {
      for (const RowIndex row : row_indices) quantizer.add_row<is_multiclass>(node_sums, row);
      return;
    }
    const FeatureBins& bins = dataset_.columns()[0];
    for (size_t bin = 0; bin <= bins.bin_count; ++bin) {
      quantizer.add_sums<is_multiclass>(node_sums,
                                        histogram.get_sums(bins) + bin * quantizer.sum_count());
    }
  });
  return node_sums;
}

// Searches one feature with neither a histogram nor presorted rows.
void SplitFinder::search_feature_rows(const SplitContext& context, uint32_t feature_index,
                                      SplitInfo& best) {
  if (set_.features[feature_index].is_categorical()) {
    const std::optional<size_t> column_index = dataset_.find_column(feature_index);
    const uint8_t* row_bins = column_index ? dataset_.get_column(*column_index) : nullptr;
    get_thread_state().categorical_splitter.search_feature(context, feature_index, nullptr,
                                                           row_bins, best);
  } else {
    get_thread_state().numeric_splitter.search_all_rows(context, feature_index, best);
  }
}

void SplitFinder::search_without_histogram(const SplitContext& context, PresortedNode presorted,
                                           SplitInfo& best) {
  // Ties go to the smaller feature index, so no feature after a perfect split can win. Every split
  // of two rows is perfect.
  const double perfect_gain =
      context.row_indices.size() == 2 ? 0 : round_gain(context.calculator.compute_perfect_gain());
  std::span<const GainBounds> bounds;
  if (presorted.rows != nullptr) {
    bounds = get_thread_state().presorted_splitter.compute_gain_bounds(context, presorted);
  }
  const auto search_feature = [&](uint32_t feature_index, SplitInfo& local_best) {
    if (local_best.gain >= perfect_gain && local_best.id.feature_index < feature_index) return;
    if (bounds.empty() || set_.features[feature_index].is_categorical()) {
      search_feature_rows(context, feature_index, local_best);
    } else if (bounds[feature_index].upper >= local_best.get_gain_cutoff()) {
      get_thread_state().presorted_splitter.search_feature(context, presorted, feature_index,
                                                           bounds[feature_index].lower, local_best);
    }
  };
  // The search starts with the first feature whose upper bound reaches every lower bound, so that
  // its gain rules out most of the others.
  const double max_lower_bound =
      bounds.empty() ? 0 : std::ranges::max(bounds, {}, &GainBounds::lower).lower;
  const auto can_be_best = [&](GainBounds bound) { return bound.upper >= max_lower_bound; };
  const size_t first_feature_index = std::ranges::find_if(bounds, can_be_best) - bounds.begin();
  const bool has_first_feature = first_feature_index < bounds.size();
  if (has_first_feature) search_feature(first_feature_index, best);
  run_searches(set_.features.size(), context.row_indices.size() * set_.features.size(), best,
               [&](size_t feature_index, SplitInfo& local_best) {
                 if (has_first_feature && feature_index == first_feature_index) return;
                 search_feature(feature_index, local_best);
               });
}

void SplitFinder::search_with_histogram(const SplitContext& context, const Histogram& histogram,
                                        SplitInfo& best) {
  double* bin_gain_bounds =
      reserve_scratch(get_thread_state().bin_gain_bounds, dataset_.total_bin_count());
  const auto get_feature_histogram = [&](size_t column_index) {
    const FeatureBins& bins = dataset_.columns()[column_index];
    return FeatureHistogram{bins, histogram.get_sums(bins),
                            bin_gain_bounds + bins.histogram_offset};
  };

  // This lists (upper bound on the gain, feature index) for the features whose rows must be read.
  std::vector<std::pair<double, uint32_t>> candidates;
  for (uint32_t feature_index = 0; feature_index < set_.features.size(); ++feature_index) {
    thread_pool_.check_for_interrupts();
    const std::optional<size_t> column_index = dataset_.find_column(feature_index);
    if (!column_index) {
      candidates.emplace_back(HUGE_VAL, feature_index);
    } else if (set_.features[feature_index].is_categorical()) {
      get_thread_state().categorical_splitter.search_feature(
          context, feature_index, get_feature_histogram(*column_index).sums, nullptr, best);
    } else {
      candidates.emplace_back(
          search_bin_boundaries(context, get_feature_histogram(*column_index), best),
          feature_index);
    }
  }
  std::erase_if(candidates,
                [&](const auto& candidate) { return candidate.first < best.get_gain_cutoff(); });
  std::ranges::sort(candidates, std::greater());

  const auto search_candidate = [&](size_t candidate_index, SplitInfo& local_best) {
    const uint32_t feature_index = candidates[candidate_index].second;
    if (const auto column_index = dataset_.find_column(feature_index)) {
      get_thread_state().numeric_splitter.search_inside_bins(
          context, dataset_, get_feature_histogram(*column_index), local_best);
    } else {
      search_feature_rows(context, feature_index, local_best);
    }
  };
  run_searches(candidates.size(), context.row_indices.size() * candidates.size(), best,
               search_candidate);
}

void SplitFinder::locate_split_bins(const Histogram& histogram, size_t sum_count,
                                    SplitInfo& split) const {
  const std::optional<size_t> column_index = dataset_.find_column(split.id.feature_index);
  if (!column_index) return;
  const FeatureBins& bins = dataset_.columns()[*column_index];
  split.bins = {dataset_.get_column(*column_index), 0, 0, bins.bin_count};
  if (!bins.is_numeric()) return;

  const int64_t* sums = histogram.get_sums(bins);
  const auto lower_bin = static_cast<uint32_t>(
      std::ranges::lower_bound(bins.max_keys, split.max_left_key) - bins.max_keys.begin());
  uint32_t next_bin = lower_bin + 1;
  while (next_bin < bins.bin_count && sums[next_bin * sum_count + kRowCount] == 0) ++next_bin;
  split.bins.lower_bin = lower_bin;
  split.bins.upper_bin = std::min(next_bin, bins.bin_count - 1);
  if (next_bin >= bins.bin_count) next_bin = lower_bin;
  if (bins.has_single_key(lower_bin) && bins.has_single_key(next_bin)) {
    split.bins.adjacent_keys = {bins.max_keys[lower_bin], bins.max_keys[next_bin]};
  }
}

template <typename Search>
void SplitFinder::run_searches(size_t task_count, size_t value_count, SplitInfo& best,
                               Search search) {
  const ExecutionPolicy policy = parallel_if(value_count >= kMinParallelValueCount);
  const size_t thread_count = thread_pool_.get_usable_thread_count(policy);
  if (thread_count == 1) {
    for (size_t task = 0; task < task_count; ++task) {
      if (value_count > kMaxUninterruptedValueCount) thread_pool_.check_for_interrupts();
      search(task, best);
    }
    return;
  }
  std::vector<SplitInfo> thread_splits(thread_count, best);
  thread_pool_.run(task_count, policy, [&](size_t task) {
    search(task, thread_splits[ThreadPool::get_thread_index()]);
  });
  for (SplitInfo& split : thread_splits) {
    if (best.is_worse_than(split.gain, split.id)) best = std::move(split);
  }
}

}  // namespace dtree::exact
