// Builds the gradient histograms of a node, either for all columns at once or for one column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "dataset/target_encoder.h"
#include "learner/histogram/gradient_discretizer.h"

namespace dtree {

// The histograms of all columns, concatenated. See BinnedFeature::histogram_offset.
using NodeHistogram = TrackedVector<HistogramBin>;

// Recycles histograms, and limits the memory that they use.
class HistogramPool {
 public:
  explicit HistogramPool(size_t histogram_size) : histogram_size_(histogram_size) {}

  // Returns a histogram with unspecified contents, or null if too many are in use.
  NodeHistogram* acquire_histogram();
  // Does nothing if `histogram` is null.
  void release_histogram(NodeHistogram* histogram) {
    if (histogram != nullptr) free_list_.push_back(histogram);
  }

 private:
  const size_t histogram_size_;
  std::deque<NodeHistogram> histograms_;
  std::vector<NodeHistogram*> free_list_;
};

// Builds a NodeHistogram in two phases: build_shard for each shard of the node's rows, on any
// threads, and then merge_shards.
class HistogramBuilder {
 public:
  HistogramBuilder(const EncodedFeatures& features, size_t shard_count, ThreadPool& thread_pool);

  // `gradients` is indexed by SampleIndex. `label` selects the target-encoded columns.
  void start_tree(const GradientPair* gradients, uint32_t label) {
    gradients_ = gradients;
    label_ = label;
  }
  // Shard 0 overwrites `histogram`, and the other shards write to internal buffers.
  void build_shard(size_t shard, std::span<const SampleIndex> rows,
                   const GradientDiscretizer& discretizer, NodeHistogram& histogram);
  void merge_shards(NodeHistogram& histogram) const;

 private:
  const EncodedFeatures& features_;
  ThreadPool& thread_pool_;
  const GradientPair* gradients_ = nullptr;
  uint32_t label_ = 0;
  std::vector<NodeHistogram> shard_histograms_;  // Element i belongs to shard i + 1.
};

// Sets ordered_gradients[i] to the discretized gradients[rows[i]].
void gather_gradients(const GradientDiscretizer& discretizer, const GradientPair* gradients,
                      std::span<const SampleIndex> rows, HistogramBin* ordered_gradients);

// Adds ordered_gradients[i] to the bin of rows[i] in the histogram of one column.
void accumulate_column(BinReader bin_reader, std::span<const SampleIndex> rows,
                       const HistogramBin* ordered_gradients, HistogramBin* histogram);

// Like accumulate_column, but also writes the distinct bins of `rows` to `nonempty_bins` in
// ascending order, and returns their count.
size_t accumulate_sparse_column(BinReader bin_reader, std::span<const SampleIndex> rows,
                                const HistogramBin* ordered_gradients, HistogramBin* histogram,
                                uint8_t* nonempty_bins);

}  // namespace dtree
