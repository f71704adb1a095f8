// The sums of a node's rows for every bin of every column of an ExactBinnedDataset.
#pragma once

#include <cstdint>
#include <span>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "learner/exact/binned_dataset.h"
#include "learner/exact/target_quantizer.h"

namespace dtree::exact {

class Histogram {
 public:
  // Columns are filled in blocks of this size, whose bins fit in the L1 cache together.
  static constexpr size_t kColumnsPerBlock = 4;

  Histogram() = default;
  Histogram(const ExactBinnedDataset& dataset, const TargetQuantizer& quantizer,
            std::span<const RowIndex> row_indices, ThreadPool& thread_pool);

  bool empty() const { return storage_.empty(); }
  size_t get_memory_size() const { return storage_.size() * sizeof(int64_t); }

  // Returns the sums of the feature's bins, one array after another.
  const int64_t* get_sums(const FeatureBins& bins) const {
    return &storage_[alignment_offset_ + bins.histogram_offset * sum_count_];
  }

  // Turns a parent's histogram into a child's. `sibling` must use the same quantizer.
  void subtract(const Histogram& sibling);

 private:
  void add_rows(const ExactBinnedDataset& dataset, const TargetQuantizer& quantizer,
                std::span<const RowIndex> row_indices, size_t begin_column, size_t end_column,
                ThreadPool& thread_pool);

  TrackedVector<int64_t> storage_;
  // The sums start at a cache line boundary, so that no bin of the scalar layout spans two cache
  // lines.
  size_t alignment_offset_ = 0;
  size_t sum_count_ = 0;
};

}  // namespace dtree::exact
