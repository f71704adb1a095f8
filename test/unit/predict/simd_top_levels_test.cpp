// compiled_ensemble_test.cpp compares the traversal with a naive one at boundary sizes.
#include "predict/simd_top_levels.h"

#include <gtest/gtest.h>

#include "predict/synthetic_model.h"

namespace dtree::test::predict_simd_top_levels {

// Node 0 tests `ordinal <= 3`, and node 2 tests `ordinal <= 8` with missing values going right. The
// other nodes are leaves.
constexpr auto kNodes = std::to_array<PredictorNode>(
    {{3, 0, 1}, {INT32_MAX, 0, 1}, {8, 1, 3}, {INT32_MAX, 0, 3}, {INT32_MAX, 0, 4}});
constexpr std::array<uint32_t, 1> kRoots{0};

TEST(SimdTopLevels, RepeatsLeavesAndRejectedSplitsDownToTheFrontier) {
  const auto tree = SimdTopLevels::pad_trees(
      kNodes, kRoots, [](const PredictorNode& split) { return split.operand == 3; })[0];
  EXPECT_EQ(std::count(tree.begin() + 64, tree.begin() + 96, 1), 32);
  EXPECT_EQ(std::count(tree.begin() + 96, tree.end(), 2), 32);
}

TEST(SimdTopLevels, ReachesTheLeafOfEachOrdinal) {
  ThresholdBinMapper mapper(1);
  const auto trees = SimdTopLevels::pad_trees(
      kNodes, kRoots, [&](const PredictorNode& split) { return mapper.try_add_threshold(split); });
  const SimdTopLevels levels(kNodes, trees, mapper, {}, {});
  const auto find_node = [&](int32_t missing_left, int32_t missing_right) {
    const std::array<int32_t, 128> slots{missing_left, missing_right};
    std::array<uint8_t, 128> bins{};
    uint32_t frontier_id = 0;
    levels.find_frontier_ids(
        {bins.data(), mapper.compute_bins(slots.data(), bins.data()), slots.data()}, &frontier_id);
    return trees[0][SimdTopLevels::kFrontierSize + frontier_id];
  };
  predict_synthetic_model::for_each_instruction_set([&] {
    EXPECT_EQ(find_node(3, 3), 1U);
    EXPECT_EQ(find_node(8, 8), 3U);
    EXPECT_EQ(find_node(9, 9), 4U);
    EXPECT_EQ(find_node(INT32_MIN, INT32_MAX), 1U);
  });
}

}  // namespace dtree::test::predict_simd_top_levels
