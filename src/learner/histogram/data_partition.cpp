#include "learner/histogram/data_partition.h"

#include <utility>

#include "learner/data_partition.h"

namespace dtree {
namespace {

// Writes each of `rows` to one of the outputs, in order, and returns the number that went left.
size_t partition_by_bin_set(BinReader bin_reader, const BinSet left_bins,
                            std::span<const SampleIndex> rows, SampleIndex* left_output,
                            SampleIndex* right_output) {
  // For fewer rows, filling the mask takes longer than the SIMD kernel saves.
  constexpr size_t kMinSimdRowCount = 128;
  if (rows.size() < kMinSimdRowCount) {
    return stable_partition_indices(rows, left_output, right_output, [&](SampleIndex row) {
      return left_bins.contains(bin_reader[row]);
    });
  }
  BinMask mask;
  for (size_t bin = 0; bin < mask.size(); ++bin)
    mask[bin] = static_cast<uint8_t>(left_bins.contains(bin));
  return partition_by_bin_mask(bin_reader, mask, rows, left_output, right_output);
}

}  // namespace

void DataPartition::initialize_root(std::span<const SampleIndex> training_rows,
                                    std::span<const SampleIndex> prediction_only_rows) {
  const size_t row_count = training_rows.size() + prediction_only_rows.size();
  SampleIndex* left_output = reserve_scratch(first_buffer_, row_count);
  SampleIndex* right_output = reserve_scratch(second_buffer_, row_count);
  const auto allocate_list = [&](std::span<const SampleIndex> rows) {
    return RowList{rows, std::exchange(left_output, left_output + rows.size()),
                   std::exchange(right_output, right_output + rows.size())};
  };
  shards_.clear();
  for (size_t shard = 0; shard < shard_count_; ++shard) {
    shards_.push_back({allocate_list(get_row_slice(training_rows, shard, shard_count_)),
                       allocate_list(get_row_slice(prediction_only_rows, shard, shard_count_))});
  }
}

void DataPartition::split_shard(uint32_t parent, uint32_t left_child, size_t shard,
                                const SplitRule& rule) {
  for (const auto list : {&NodeShard::training, &NodeShard::prediction_only}) {
    const auto [rows, left_output, right_output] = shards_[parent * shard_count_ + shard].*list;
    const BinReader bin_reader =
        list == &NodeShard::training ? rule.training_reader : rule.prediction_only_reader;
    const size_t left_count =
        partition_by_bin_set(bin_reader, rule.left_bins, rows, left_output, right_output);
    const size_t right_count = rows.size() - left_count;
    shards_[left_child * shard_count_ + shard].*
        list = {{left_output, left_count}, left_output, right_output + right_count};
    shards_[(left_child + 1) * shard_count_ + shard].*
        list = {{right_output, right_count}, right_output, left_output + left_count};
  }
}

}  // namespace dtree
