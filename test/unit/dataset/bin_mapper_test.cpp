#include "dataset/bin_mapper.h"

#include <gtest/gtest.h>

#include <numeric>

namespace dtree::test::dataset_bin_mapper {

std::vector<Key> find_upper_bounds(const std::vector<Key>& keys, size_t max_bin_count) {
  return get_threshold_keys(find_bin_thresholds(keys, ColumnType::kBigInt, max_bin_count));
}

TEST(BinMapper, FewDistinctKeysGetOneBinEach) {
  EXPECT_EQ(find_upper_bounds({0, 0, 0, 0, 10, 30}, 3), (std::vector<Key>{5, 20}));
  EXPECT_TRUE(find_upper_bounds({7, 7}, 3).empty());
}

TEST(BinMapper, UniformKeysGetBinsOfSimilarSize) {
  std::vector<Key> keys(1000);
  std::iota(keys.begin(), keys.end(), 0);
  const std::vector<Key> bounds = find_upper_bounds(keys, 4);
  ASSERT_EQ(bounds.size(), 3);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(bounds[i], 250 * (i + 1), 5);
}

TEST(BinMapper, MapsKeysLikeABinarySearch) {
  std::vector<Key> keys(520);
  std::iota(keys.begin(), keys.end(), -3);
  for (const Key bound_count : {0, 1, 15, 16, 17, 254}) {
    std::vector<Key> bounds(bound_count);
    for (Key i = 0; i < bound_count; ++i) bounds[i] = 2 * i;
    const TrackedVector<uint8_t> bins = BinMapper(bounds).map_keys(keys);
    for (size_t i = 0; i < keys.size(); ++i)
      ASSERT_EQ(bins[i], std::ranges::lower_bound(bounds, keys[i]) - bounds.begin());
  }
}

}  // namespace dtree::test::dataset_bin_mapper
