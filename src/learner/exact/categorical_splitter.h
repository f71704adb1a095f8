// Finds the best subset of a categorical feature's groups (see UsedFeature). The missing values
// are one more group.
//
// For regression or two classes, the best subset is a prefix of the groups sorted by mean target
// (Breiman et al., 1984). If min_samples_leaf forbids that prefix, or if there are more classes,
// all subsets of up to 10 categories are enumerated. With more categories only prefixes are
// evaluated: in order of mean target, or, for multiclass, in order of the frequency of each of the
// largest classes and in order of majority class.
#pragma once

#include <cstdint>

#include "common/memory.h"
#include "data/key_sorter.h"
#include "learner/exact/split_info.h"

namespace dtree::exact {

// Holds the scratch buffers of one thread.
class CategoricalSplitter {
 public:
  // `histogram` holds the sums of each group. If it is null, they are computed from the rows, and
  // `row_bins`, unless it is null too, gives the group of each row.
  void search_feature(const SplitContext& context, uint32_t feature_index, const int64_t* histogram,
                      const uint8_t* row_bins, SplitInfo& best);

 private:
  template <bool kMulticlass>
  class SubsetSearch;

  // Returns sums that are indexed by group.
  template <bool kMulticlass, typename GetGroup>
  const int64_t* build_dense_histogram(const SplitContext& context, const UsedFeature& feature,
                                       GetGroup get_category_group);
  // Fills groups_, group_to_slot_ and group_sums_ in time proportional to the row count.
  template <bool kMulticlass, typename GetGroup>
  void build_sparse_histogram(const SplitContext& context, const UsedFeature& feature,
                              GetGroup get_category_group);

  TrackedVector<uint32_t> groups_;  // The groups that occur in the node.
  // Maps a group to its slot, which is the index of its array of sums in a sparse group_sums_.
  // Every element is kNoSlot between calls.
  TrackedVector<uint32_t> group_to_slot_;
  TrackedVector<int64_t> group_sums_;
  TrackedVector<uint32_t> class_counts_;
  TrackedVector<Key> sort_keys_;
  KeySorter sorter_;
};

}  // namespace dtree::exact
