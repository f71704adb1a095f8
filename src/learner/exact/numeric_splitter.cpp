#include "learner/exact/numeric_splitter.h"

#include <algorithm>
#include <array>

#include "learner/data_partition.h"

namespace dtree::exact {
namespace {

// Sub-bins are used if the mean row count of the candidate bins is at least this value times the
// number of sums in a bin.
constexpr size_t kMinRowsPerSumForSubBins = 24;

// Starting at `bin`, skips bins and adds them to `left_sums` while a division-free test proves that
// their upper bound is below `min_gain`.
// Returns the first bin that it did not skip, which is at most the last bin. The boundary before
// `bin` must have a quadratic gain below min_gain / 2. gain_bounds.h defines the quadratic gain,
// the bound and its slack term.
uint32_t skip_bins_below_bound(const GainCalculator& calculator, const FeatureHistogram& histogram,
                               double min_gain, uint32_t bin, ScalarSums& left_sums) {
  ScalarSums skipped_sums = left_sums;
  for (const uint32_t last_bin = histogram.bins.bin_count - 1; bin < last_bin; ++bin) {
    const int64_t* bin_sums = histogram.sums + bin * kScalarSumCount;
    if (bin_sums[kRowCount] == 0) continue;
    const ScalarSums cumulative_sums{skipped_sums[kRowCount] + bin_sums[kRowCount],
                                     skipped_sums[kWeightSum] + bin_sums[kWeightSum],
                                     skipped_sums[kTargetSum] + bin_sums[kTargetSum], 0};
    if (calculator.is_quadratic_gain_at_least(cumulative_sums[kWeightSum],
                                              cumulative_sums[kTargetSum], min_gain / 2) ||
        !calculator.is_slack_negligible(cumulative_sums.data(), bin_sums, min_gain)) {
      break;
    }
    skipped_sums = cumulative_sums;
  }
  left_sums = skipped_sums;
  return bin;
}

// Runs phase 1 with the missing rows on one side, and returns the maximum upper bound.
template <bool kMulticlass>
double scan_bin_boundaries(const SplitContext& context, const FeatureHistogram& histogram,
                           bool missing_left, SplitInfo& best) {
  const FeatureBins& bins = histogram.bins;
  const GainCalculator& calculator = context.calculator;
  const size_t sum_count = context.quantizer.sum_count<kMulticlass>();
  const int64_t* missing_sums = histogram.sums + bins.bin_count * sum_count;
  const int64_t left_missing_count = missing_left ? missing_sums[kRowCount] : 0;

  Sums<kMulticlass> left_sums;
  for (size_t i = 0; i < sum_count; ++i) left_sums[i] = missing_left ? missing_sums[i] : 0;
  // This is the quadratic gain at the boundary before `bin`.
  double left_boundary_gain = calculator.compute_quadratic_gain<kMulticlass>(left_sums.data());
  double max_bound = -HUGE_VAL;
  for (uint32_t bin = 0; bin < bins.bin_count; ++bin) {
    if constexpr (!kMulticlass) {
      if (const double min_gain = best.get_gain_cutoff(); left_boundary_gain < min_gain / 2) {
        bin = skip_bins_below_bound(calculator, histogram, min_gain, bin, left_sums);
        left_boundary_gain = calculator.compute_quadratic_gain<false>(left_sums.data());
      }
    }
    const int64_t* bin_sums = histogram.sums + bin * sum_count;
    if (bin_sums[kRowCount] == 0) continue;
    context.quantizer.add_sums<kMulticlass>(left_sums.data(), bin_sums);
    const double right_boundary_gain =
        calculator.compute_quadratic_gain<kMulticlass>(left_sums.data());
    if (context.update_best_split(
            best, left_sums.data(), right_boundary_gain,
            {bins.feature_index, left_sums[kRowCount] - left_missing_count, missing_left})) {
      best.max_left_key = bins.max_keys[bin];
      best.has_missing = missing_sums[kRowCount] > 0;
    }

    const bool is_inner_split_allowed =
        bin_sums[kRowCount] > 1 && left_sums[kRowCount] > context.min_leaf_rows &&
        context.node_sums[kRowCount] - left_sums[kRowCount] + bin_sums[kRowCount] >
            context.min_leaf_rows;
    if (is_inner_split_allowed && !bins.has_single_key(bin)) {
      const double bound = calculator.compute_gain_upper_bound<kMulticlass>(
          left_sums.data(), bin_sums, std::max(left_boundary_gain, right_boundary_gain),
          best.get_gain_cutoff());
      histogram.gain_bounds[bin] = std::max(histogram.gain_bounds[bin], bound);
      max_bound = std::max(max_bound, bound);
    }
    left_boundary_gain = right_boundary_gain;
  }
  return max_bound;
}

}  // namespace

double search_bin_boundaries(const SplitContext& context, const FeatureHistogram& histogram,
                             SplitInfo& best) {
  const uint32_t bin_count = histogram.bins.bin_count;
  std::fill_n(histogram.gain_bounds, bin_count, -HUGE_VAL);
  double max_bound = -HUGE_VAL;
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    max_bound = scan_bin_boundaries<is_multiclass>(context, histogram, false, best);
    const int64_t* missing_sums = histogram.sums + bin_count * context.quantizer.sum_count();
    if (missing_sums[kRowCount] == 0) return;
    max_bound =
        std::max(max_bound, scan_bin_boundaries<is_multiclass>(context, histogram, true, best));
  });
  return max_bound;
}

void NumericSplitter::search_all_rows(const SplitContext& context, uint32_t feature_index,
                                      SplitInfo& best) {
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    search_all_rows<is_multiclass>(context, feature_index, best);
  });
}

template <bool kMulticlass>
void NumericSplitter::search_all_rows(const SplitContext& context, uint32_t feature_index,
                                      SplitInfo& best) {
  const UsedFeature& feature = context.training_set.features[feature_index];
  Key* keys = reserve_scratch(keys_, context.row_indices.size());
  RowIndex* key_rows = reserve_scratch(row_indices_, context.row_indices.size());
  Sums<kMulticlass> missing_sums;
  std::fill_n(missing_sums.data(), context.quantizer.sum_count<kMulticlass>(), 0);
  const size_t key_count = context.training_set.gather_keys(
      feature, context.row_indices,
      [keys, key_rows, node_rows = context.row_indices](uint32_t i, Key key, size_t key_index) {
        keys[key_index] = key;
        key_rows[key_index] = node_rows[i];
      },
      [&](uint32_t i) {
        context.quantizer.add_row<kMulticlass>(missing_sums.data(), context.row_indices[i]);
      });

  const bool is_constant =
      std::all_of(keys, keys + key_count, [&](Key key) { return key == keys[0]; });
  const auto entries = sorter_.sort_indices({keys, is_constant ? 0 : key_count}, key_rows,
                                            feature.field.kind == FieldKind::kKey32);
  scanner_.scan_node(context, feature_index, entries, missing_sums.data(), /*gain_lower_bound=*/0,
                     best);
}

void NumericSplitter::search_inside_bins(const SplitContext& context,
                                         const ExactBinnedDataset& dataset,
                                         const FeatureHistogram& histogram, SplitInfo& best) {
  const size_t sum_count = context.quantizer.sum_count();
  BinMask is_candidate{};
  size_t row_count = 0;
  size_t candidate_bin_count = 0;
  for (uint32_t bin = 0; bin < histogram.bins.bin_count; ++bin) {
    is_candidate[bin] = static_cast<uint8_t>(histogram.gain_bounds[bin] >= best.get_gain_cutoff());
    row_count += is_candidate[bin] * histogram.sums[bin * sum_count + kRowCount];
    candidate_bin_count += is_candidate[bin];
  }
  if (row_count == 0) return;

  const size_t column_index = *dataset.find_column(histogram.bins.feature_index);
  const uint8_t* row_bins = dataset.get_column(column_index);
  const std::span<RowIndex> row_indices(
      reserve_scratch(row_indices_, row_count + kPartitionPadding), row_count);
  partition_by_bin_mask({row_bins}, is_candidate, context.row_indices, row_indices.data(), nullptr);
  const uint8_t* row_sub_bins =
      row_count >= candidate_bin_count * sum_count * kMinRowsPerSumForSubBins
          ? dataset.request_sub_bins(column_index, row_count, context.thread_pool)
          : nullptr;
  if (row_sub_bins != nullptr) {
    search_sub_bins(context, histogram, row_bins, row_sub_bins, row_indices, best);
  } else {
    scan_candidate_bins(context, histogram, is_candidate, row_indices, best);
  }
}

void NumericSplitter::search_sub_bins(const SplitContext& context,
                                      const FeatureHistogram& histogram, const uint8_t* row_bins,
                                      const uint8_t* row_sub_bins, std::span<RowIndex> row_indices,
                                      SplitInfo& best) {
  // Build a refined histogram: each candidate bin is replaced with its sub-bins, whose sums start
  // at zero, and every other bin is copied. `is_candidate` is indexed by refined bin.
  const FeatureBins& bins = histogram.bins;
  const size_t sum_count = context.quantizer.sum_count();
  std::array<uint32_t, kMaxBins + 1> first_refined_bin{};
  std::vector<uint8_t> is_candidate;
  refined_bins_.max_keys.clear();
  refined_sums_.clear();
  for (uint32_t bin = 0; bin <= bins.bin_count; ++bin) {
    first_refined_bin[bin] = static_cast<uint32_t>(is_candidate.size());
    if (bin < bins.bin_count && histogram.gain_bounds[bin] >= best.get_gain_cutoff()) {
      const int shift = bins.get_sub_bin_shift(bin);
      const uint64_t last_sub_bin = bins.get_key_span(bin) >> shift;
      for (uint64_t sub_bin = 0; sub_bin < last_sub_bin; ++sub_bin) {
        refined_bins_.max_keys.push_back(
            static_cast<Key>(bins.get_min_key(bin) + ((sub_bin + 1) << shift) - 1));
      }
      is_candidate.resize(is_candidate.size() + last_sub_bin + 1, 1);
      refined_sums_.resize(is_candidate.size() * sum_count, 0);
    } else {
      is_candidate.push_back(0);
      refined_sums_.insert(refined_sums_.end(), histogram.sums + bin * sum_count,
                           histogram.sums + (bin + 1) * sum_count);
    }
    if (bin < bins.bin_count) refined_bins_.max_keys.push_back(bins.max_keys[bin]);
  }
  refined_bins_.feature_index = bins.feature_index;
  refined_bins_.min_key = bins.min_key;
  refined_bins_.bin_count = static_cast<uint32_t>(refined_bins_.max_keys.size());

  // Fill the sub-bins from the rows, and repeat phase 1.
  const auto get_refined_bin = [&first_refined_bin, row_bins, row_sub_bins](RowIndex row) {
    return first_refined_bin[row_bins[row]] + row_sub_bins[row];
  };
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    context.quantizer.add_rows_to_histogram<is_multiclass>(
        row_indices, refined_bins_.bin_count, get_refined_bin, refined_sums_.data(), class_counts_);
  });
  const FeatureHistogram refined{refined_bins_, refined_sums_.data(),
                                 reserve_scratch(refined_gain_bounds_, refined_bins_.bin_count)};
  search_bin_boundaries(context, refined, best);

  // Keep the rows of the remaining candidates. The vectorized filter by bin discards most rows.
  BinMask has_candidate{};
  for (uint32_t bin = 0; bin < bins.bin_count; ++bin) {
    for (uint32_t i = first_refined_bin[bin]; i < first_refined_bin[bin + 1]; ++i) {
      is_candidate[i] &= static_cast<uint8_t>(refined.gain_bounds[i] >= best.get_gain_cutoff());
      has_candidate[bin] |= is_candidate[i];
    }
  }
  if (has_candidate == BinMask{}) return;
  row_indices = row_indices.first(
      partition_by_bin_mask({row_bins}, has_candidate, row_indices, row_indices.data(), nullptr));
  const auto end = std::remove_if(row_indices.begin(), row_indices.end(), [&](RowIndex row) {
    return is_candidate[get_refined_bin(row)] == 0;
  });
  scan_candidate_bins(context, refined, is_candidate, {row_indices.begin(), end}, best);
}

void NumericSplitter::scan_candidate_bins(const SplitContext& context,
                                          const FeatureHistogram& histogram,
                                          std::span<const uint8_t> is_candidate,
                                          std::span<const RowIndex> row_indices, SplitInfo& best) {
  const uint32_t feature_index = histogram.bins.feature_index;
  const Field field = context.training_set.features[feature_index].field;
  const std::span<Key> keys(reserve_scratch(keys_, row_indices.size()), row_indices.size());
  for (size_t i = 0; i < row_indices.size(); ++i) {
    keys[i] = field.get_key(context.training_set.rows.row(row_indices[i]));
  }
  context.thread_pool.check_for_interrupts();
  std::span<const SortEntry> entries =
      sorter_.sort_indices(keys, row_indices.data(), field.kind == FieldKind::kKey32);

  const size_t sum_count = context.quantizer.sum_count();
  const int64_t* missing_sums = histogram.sums + histogram.bins.bin_count * sum_count;
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    Sums<is_multiclass> preceding_sums;
    std::fill_n(preceding_sums.data(), sum_count, 0);
    for (uint32_t bin = 0; !entries.empty(); ++bin) {
      const int64_t* bin_sums = histogram.sums + bin * sum_count;
      if (is_candidate[bin] != 0) {
        const size_t row_count = bin_sums[kRowCount];
        context.thread_pool.check_for_interrupts();
        // The best gain may have risen since the bin became a candidate.
        if (histogram.gain_bounds[bin] >= best.get_gain_cutoff()) {
          scanner_.scan_range(
              context,
              {feature_index, entries.first(row_count), preceding_sums.data(), missing_sums}, best);
        }
        entries = entries.subspan(row_count);
      }
      context.quantizer.add_sums<is_multiclass>(preceding_sums.data(), bin_sums);
    }
  });
}

}  // namespace dtree::exact
