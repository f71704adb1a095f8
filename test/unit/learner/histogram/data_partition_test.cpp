#include "learner/histogram/data_partition.h"

#include <gtest/gtest.h>

#include <numeric>

namespace dtree::test::histogram_data_partition {

TEST(HistogramDataPartition, SplitsBothListsStablyAroundTheSimdThreshold) {
  ThreadPool thread_pool;
  for (const size_t row_count : {1, 127, 128, 129, 1031}) {
    std::vector<uint8_t> bins(2 * row_count);
    std::vector<SampleIndex> rows(bins.size());
    std::iota(rows.begin(), rows.end(), 0);
    for (const SampleIndex row : rows) bins[row] = static_cast<uint8_t>(row * 37);
    for (const size_t shard_count : {1, 3}) {
      DataPartition partition(shard_count, thread_pool);
      partition.initialize_root(std::span(rows).first(row_count), std::span(rows).last(row_count));
      for (const auto& [parent, end_bin] : {std::pair(0U, 128), {1, 64}, {2, 192}}) {
        partition.split_node(parent, {BinSet::make_prefix(end_bin), {bins.data()}, {bins.data()}},
                             [](size_t /*shard*/) {});
      }
      for (uint32_t leaf = 3; leaf < 7; ++leaf) {
        std::vector<SampleIndex> actual;
        partition.for_each_training_row(leaf, [&](SampleIndex row) { actual.push_back(row); });
        for (size_t shard = 0; shard < shard_count; ++shard)
          std::ranges::copy(partition.get_prediction_only_rows(leaf, shard),
                            std::back_inserter(actual));
        std::vector<SampleIndex> expected = rows;
        std::erase_if(expected, [&](SampleIndex row) { return bins[row] / 64U != leaf - 3; });
        EXPECT_EQ(actual, expected) << row_count << " rows, " << shard_count << " shards";
      }
    }
  }
}

}  // namespace dtree::test::histogram_data_partition
