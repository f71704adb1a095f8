// The rows that reach each node of a tree of an ensemble.
//
// A node has two lists. Its training rows determine its split. Its prediction-only rows, such as
// out-of-bag and validation rows, are partitioned by each split but are not added to histograms.
// Both lists are divided into shards, so that each thread can partition and sum its rows without
// synchronization. Partitioning is stable.
//
// There are two buffers. Below the root, a list of n rows occupies n entries of one buffer, and
// owns n scratch entries of the other. A split compacts the left rows in place and writes the right
// rows to the scratch entries. Each child's scratch is what its sibling leaves free, so no rows are
// copied back. For example, if rows 2 and 5 go left:
//
//            buffer A     buffer B
//   parent   1 2 4 5 7    . . . . .
//   left     2 5                . .
//   right        . . .    1 4 7
#pragma once

#include <span>

#include "learner/data_partition.h"
#include "learner/histogram/split_info.h"

namespace dtree {

// Returns one of `slice_count` consecutive slices of `rows` that have almost equal sizes.
inline std::span<const SampleIndex> get_row_slice(std::span<const SampleIndex> rows,
                                                  size_t slice_index, size_t slice_count) {
  const size_t begin = rows.size() * slice_index / slice_count;
  return rows.subspan(begin, rows.size() * (slice_index + 1) / slice_count - begin);
}

class DataPartition {
 public:
  // The rows whose bin is in `left_bins` go left. Each list has a separate reader for its bins.
  struct SplitRule {
    const BinSet& left_bins;
    BinReader training_reader;
    BinReader prediction_only_reader;
  };

  DataPartition(size_t shard_count, ThreadPool& thread_pool)
      : shard_count_(shard_count), thread_pool_(thread_pool) {}

  size_t shard_count() const { return shard_count_; }

  // Starts a new tree whose only node is node 0. The arguments are not copied or modified, and must
  // outlive the tree. Ascending indices are the fastest.
  void initialize_root(std::span<const SampleIndex> training_rows,
                       std::span<const SampleIndex> prediction_only_rows);

  // Appends the left and the right child of `parent` as the next two nodes. Calls
  // finish_shard(shard) on the thread that partitioned the shard, while its rows are in the cache.
  // Overwrites the row indices of `parent`; only their count stays valid.
  template <typename FinishShard>
  void split_node(uint32_t parent, const SplitRule& rule, FinishShard finish_shard) {
    const auto left_child = static_cast<uint32_t>(shards_.size() / shard_count_);
    shards_.resize(shards_.size() + 2 * shard_count_);
    const auto process_shard = [&](size_t shard) {
      split_shard(parent, left_child, shard, rule);
      finish_shard(shard);
    };
    const size_t row_count = count_training_rows(parent);
    if (row_count < kMinDispatchRowCount && shard_count_ == 1) return process_shard(0);
    thread_pool_.run(shard_count_, parallel_if(row_count >= kMinParallelRowCount), process_shard);
  }

  std::span<const SampleIndex> get_training_rows(uint32_t node, size_t shard) const {
    return shards_[node * shard_count_ + shard].training.rows;
  }
  std::span<const SampleIndex> get_prediction_only_rows(uint32_t node, size_t shard) const {
    return shards_[node * shard_count_ + shard].prediction_only.rows;
  }

  size_t count_training_rows(uint32_t node) const {
    size_t row_count = 0;
    for (size_t shard = 0; shard < shard_count_; ++shard)
      row_count += get_training_rows(node, shard).size();
    return row_count;
  }

  // Visits the rows of a leaf in the order of the root's list, whatever the shard count.
  template <typename VisitRow>
  void for_each_training_row(uint32_t leaf, VisitRow visit_row) const {
    for (size_t shard = 0; shard < shard_count_; ++shard) {
      for (const SampleIndex row : get_training_rows(leaf, shard)) visit_row(row);
    }
  }

 private:
  // For a smaller node, a call to the thread pool would take longer than the partitioning.
  static constexpr size_t kMinDispatchRowCount = 256;
  static constexpr size_t kMinParallelRowCount = 3125;

  struct RowList {
    std::span<const SampleIndex> rows;
    // Each output has capacity for all of `rows`. Below the root, `left_output` is rows.data().
    SampleIndex* left_output;
    SampleIndex* right_output;
  };
  struct NodeShard {
    RowList training;
    RowList prediction_only;
  };

  void split_shard(uint32_t parent, uint32_t left_child, size_t shard, const SplitRule& rule);

  const size_t shard_count_;
  ThreadPool& thread_pool_;
  TrackedVector<NodeShard> shards_;  // This is indexed by node * shard_count_ + shard.
  TrackedVector<SampleIndex> first_buffer_;
  TrackedVector<SampleIndex> second_buffer_;
};

}  // namespace dtree
