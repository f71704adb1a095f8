#include "learner/data_partition.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::learner_data_partition {

// A vector has up to 8 rows, and a block has 256.
TEST(PartitionKernels, MatchPartitionCopyAtBoundarySizes) {
  std::mt19937 random(1);
  std::vector<uint8_t> bins(3 * 600);
  for (uint8_t& bin : bins) bin = static_cast<uint8_t>(random());
  BinMask mask;
  for (uint8_t& flag : mask) flag = random() % 2;
  run_with_each_instruction_set([&] {
    for (const size_t stride : {1, 3}) {
      for (const size_t size : {0, 1, 7, 8, 9, 255, 256, 257, 600}) {
        const BinReader reader{bins.data(), stride};
        const auto goes_left = [&](uint32_t row) { return mask[reader[row]] != 0; };
        std::vector<uint32_t> rows(size);
        std::iota(rows.begin(), rows.end(), 0);
        std::vector<uint32_t> expected_left;
        std::vector<uint32_t> expected_right;
        std::ranges::partition_copy(rows, std::back_inserter(expected_left),
                                    std::back_inserter(expected_right), goes_left);
        for (const bool is_vectorized : {false, true}) {
          std::vector<uint32_t> left = rows;
          std::vector<uint32_t> right(size);
          left.resize(is_vectorized
                          ? partition_by_bin_mask(reader, mask, left, left.data(), right.data())
                          : stable_partition_indices(left, right.data(), goes_left));
          right.resize(size - left.size());
          ASSERT_EQ(left, expected_left);
          ASSERT_EQ(right, expected_right);
        }
      }
    }
  });
}

}  // namespace dtree::test::learner_data_partition
