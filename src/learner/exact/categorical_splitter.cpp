#include "learner/exact/categorical_splitter.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "learner/cardinality_penalty.h"
#include "learner/subset_search.h"

namespace dtree::exact {
namespace {

// A multiclass search sorts the groups by the frequency of at most this many classes.
constexpr size_t kMaxSortClassCount = 8;
constexpr uint32_t kNoSlot = UINT32_MAX;

}  // namespace

// Searches the subsets of splitter.groups_, which it reorders.
template <bool kMulticlass>
class CategoricalSplitter::SubsetSearch {
 public:
  // If `histogram` is null, the sums are read from the sparse histogram of `splitter`.
  SubsetSearch(CategoricalSplitter& splitter, const SplitContext& context, uint32_t feature_index,
               const int64_t* histogram, SplitInfo& best)
      : splitter_(splitter),
        context_(context),
        quantizer_(context.quantizer),
        groups_(splitter.groups_),
        feature_index_(feature_index),
        histogram_(histogram),
        best_(best) {}

  void search_subsets() {
    if constexpr (!kMulticlass) {
      search_prefixes([](const int64_t* sums) { return compute_mean_key(sums, kTargetSum); });
      // No subset gains more than the best prefix, so a better allowed subset can exist only if
      // min_leaf_rows forbids a prefix that reaches the best gain.
      if (max_forbidden_gain_ >= std::max(0.0, best_.get_gain_cutoff()) && can_enumerate()) {
        search_all_subsets();
      }
    } else if (can_enumerate()) {
      search_all_subsets();
    } else {
      for (const size_t sum_index : list_largest_classes()) {
        search_prefixes(
            [sum_index](const int64_t* sums) { return compute_mean_key(sums, sum_index); });
      }
      search_prefixes([&](const int64_t* sums) {
        return std::max_element(sums + kFirstClassWeight, sums + quantizer_.sum_count()) - sums;
      });
    }
  }

 private:
  bool has_missing() const {
    const uint32_t missing_group = context_.training_set.features[feature_index_].group_count;
    return std::ranges::find(groups_, missing_group) != groups_.end();
  }

  bool can_enumerate() const { return can_enumerate_subsets(groups_.size(), has_missing()); }

  static Key compute_mean_key(const int64_t* sums, size_t sum_index) {
    return encode_float_key(static_cast<double>(sums[sum_index]) /
                            static_cast<double>(sums[kWeightSum]));
  }

  const int64_t* get_group_sums(uint32_t group) const {
    const size_t sum_count = quantizer_.sum_count<kMulticlass>();
    if (histogram_ != nullptr) return histogram_ + group * sum_count;
    return &splitter_.group_sums_[splitter_.group_to_slot_[group] * sum_count];
  }

  // Returns the sum indices of the classes with the largest weights in the node.
  std::vector<size_t> list_largest_classes() const {
    std::vector<size_t> sum_indices(quantizer_.class_count());
    std::iota(sum_indices.begin(), sum_indices.end(), kFirstClassWeight);
    std::erase_if(sum_indices, [&](size_t i) { return context_.node_sums[i] == 0; });
    std::ranges::stable_sort(sum_indices, std::greater(),
                             [&](size_t i) { return context_.node_sums[i]; });
    sum_indices.resize(std::min(sum_indices.size(), kMaxSortClassCount));
    return sum_indices;
  }

  // Returns true if the subset is the best split so far. Among equal gains, the first subset wins.
  bool evaluate_subset(const Sums<kMulticlass>& subset_sums) {
    const double quadratic_gain =
        context_.calculator.compute_quadratic_gain<kMulticlass>(subset_sums.data());
    if (!context_.is_leaf_size_allowed(subset_sums[kRowCount])) {
      max_forbidden_gain_ = std::max(max_forbidden_gain_, quadratic_gain);
    }
    return context_.update_best_split(best_, subset_sums.data(), quadratic_gain,
                                      {feature_index_, ++evaluated_subset_count_, false});
  }

  // Sorts the groups by get_sort_key(sums of the group), and evaluates every prefix.
  template <typename GetSortKey>
  void search_prefixes(GetSortKey get_sort_key) {
    context_.thread_pool.check_for_interrupts();
    Key* keys = reserve_scratch(splitter_.sort_keys_, groups_.size());
    for (size_t i = 0; i < groups_.size(); ++i) keys[i] = get_sort_key(get_group_sums(groups_[i]));
    const auto entries =
        splitter_.sorter_.sort_indices({keys, groups_.size()}, groups_.data(), false);

    Sums<kMulticlass> subset_sums;
    std::fill_n(subset_sums.data(), quantizer_.sum_count<kMulticlass>(), 0);
    size_t best_size = 0;
    for (size_t size = 1; size < entries.size(); ++size) {
      quantizer_.add_sums<kMulticlass>(subset_sums.data(),
                                       get_group_sums(get_entry_index(entries[size - 1])));
      if (evaluate_subset(subset_sums)) best_size = size;
    }
    if (best_size == 0) return;
    std::ranges::transform(entries, groups_.begin(), get_entry_index);
    record_split(best_size);
  }

  void search_all_subsets() {
    std::ranges::sort(groups_);
    Sums<kMulticlass> subset_sums;
    std::fill_n(subset_sums.data(), quantizer_.sum_count<kMulticlass>(), 0);
    const size_t subset_size =
        find_best_subset<uint32_t>(groups_, [&](uint32_t group, bool is_added) {
          is_added
              ? quantizer_.add_sums<kMulticlass>(subset_sums.data(), get_group_sums(group))
              : quantizer_.subtract_sums<kMulticlass>(subset_sums.data(), get_group_sums(group));
          return evaluate_subset(subset_sums);
        });
    if (subset_size > 0) record_split(subset_size);
  }

  // Stores the split between the first `subset_size` groups and the others. Unseen categories go
  // right at prediction time, so the right side is the one with the infrequent categories, or else
  // the one with more rows.
  void record_split(size_t subset_size) {
    const UsedFeature& feature = context_.training_set.features[feature_index_];
    std::span<const uint32_t> left = std::span(groups_).first(subset_size);
    std::span<const uint32_t> right = std::span(groups_).subspan(subset_size);
    const auto get_right_priority = [&](std::span<const uint32_t> subset) {
      bool has_infrequent = false;
      int64_t row_count = 0;
      for (const uint32_t group : subset) {
        has_infrequent |= group >= feature.frequent_category_count && group < feature.group_count;
        row_count += get_group_sums(group)[kRowCount];
      }
      return std::tuple(has_infrequent, row_count, std::ranges::min(subset));
    };
    if (get_right_priority(left) > get_right_priority(right)) std::swap(left, right);

    best_.left_groups.assign(left.begin(), left.end());
    best_.has_missing = has_missing();
    best_.id.missing_left = std::erase(best_.left_groups, feature.group_count) > 0;
  }

  CategoricalSplitter& splitter_;
  const SplitContext& context_;
  const TargetQuantizer& quantizer_;
  TrackedVector<uint32_t>& groups_;
  const uint32_t feature_index_;
  const int64_t* const histogram_;
  SplitInfo& best_;
  int64_t evaluated_subset_count_ = 0;
  double max_forbidden_gain_ = -1;  // The maximum quadratic gain that min_leaf_rows ruled out.
};

void CategoricalSplitter::search_feature(const SplitContext& context, uint32_t feature_index,
                                         const int64_t* histogram, const uint8_t* row_bins,
                                         SplitInfo& best) {
  const UsedFeature& feature = context.training_set.features[feature_index];
  const auto get_category_group = [&, row_bins](RowIndex row) -> uint32_t {
    return row_bins != nullptr ? row_bins[row]
                               : context.training_set.get_category_group(feature, row);
  };
  dispatch_sum_layout(context.quantizer, [&](auto is_multiclass) {
    if (histogram == nullptr && context.row_indices.size() > feature.group_count) {
      histogram = build_dense_histogram<is_multiclass>(context, feature, get_category_group);
    }
    if (histogram == nullptr) {
      build_sparse_histogram<is_multiclass>(context, feature, get_category_group);
    } else {
      const size_t sum_count = context.quantizer.sum_count();
      for (uint32_t group = 0; group <= feature.group_count; ++group) {
        if (histogram[group * sum_count + kRowCount] > 0) groups_.push_back(group);
      }
    }
    if (groups_.size() < 2) return;
    if (context.cardinality_penalty_factor == 0) {
      SubsetSearch<is_multiclass>(*this, context, feature_index, histogram, best).search_subsets();
      return;
    }
    // The penalty applies to the feature's best subset, before it competes with other features.
    SplitInfo split;
    SubsetSearch<is_multiclass>(*this, context, feature_index, histogram, split).search_subsets();
    if (!split.is_valid()) return;
    split.gain = round_gain(apply_cardinality_penalty(
        split.gain, groups_.size(), context.calculator.compute_expected_null_gain(),
        context.cardinality_penalty_factor, /*min_gain=*/0));
    if (best.is_worse_than(split.gain, split.id)) best = std::move(split);
  });
  if (histogram == nullptr) {
    for (const uint32_t group : groups_) group_to_slot_[group] = kNoSlot;
  }
  groups_.clear();
}

template <bool kMulticlass, typename GetGroup>
const int64_t* CategoricalSplitter::build_dense_histogram(const SplitContext& context,
                                                          const UsedFeature& feature,
                                                          GetGroup get_category_group) {
  const size_t bin_count = feature.group_count + 1;
  const size_t element_count = bin_count * context.quantizer.sum_count<kMulticlass>();
  int64_t* histogram = reserve_scratch(group_sums_, element_count);
  std::fill_n(histogram, element_count, 0);
  context.quantizer.add_rows_to_histogram<kMulticlass>(
      context.row_indices, bin_count, get_category_group, histogram, class_counts_);
  return histogram;
}

template <bool kMulticlass, typename GetGroup>
void CategoricalSplitter::build_sparse_histogram(const SplitContext& context,
                                                 const UsedFeature& feature,
                                                 GetGroup get_category_group) {
  const size_t sum_count = context.quantizer.sum_count<kMulticlass>();
  if (group_to_slot_.size() <= feature.group_count) {
    group_to_slot_.resize(feature.group_count + 1, kNoSlot);
  }
  const size_t max_slot_count =
      std::min<size_t>(context.row_indices.size(), feature.group_count + 1);
  int64_t* group_sums = reserve_scratch(group_sums_, max_slot_count * sum_count);
  for (const RowIndex row : context.row_indices) {
    const uint32_t group = get_category_group(row);
    uint32_t& slot = group_to_slot_[group];
    if (slot == kNoSlot) {
      slot = static_cast<uint32_t>(groups_.size());
      groups_.push_back(group);
      std::fill_n(group_sums + slot * sum_count, sum_count, 0);
    }
    context.quantizer.add_row<kMulticlass>(group_sums + slot * sum_count, row);
  }
}

}  // namespace dtree::exact
