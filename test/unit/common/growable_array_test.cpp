#include "common/growable_array.h"

#include <gtest/gtest.h>

namespace dtree::test::common_growable_array {

TEST(GrowableArray, KeepsItemsWhenGrowingFromMallocToMmap) {
  const size_t initial_bytes = get_reserved_memory();
  {
    GrowableArray<size_t> array(Tracked::kYes);
    constexpr size_t kChunkSize = 1000;
    for (size_t i = 0; i < 1000; ++i) *array.extend(kChunkSize) = i;
    const GrowableArray<size_t> copy = array;
    array[0] = 7;
    for (size_t i = 0; i < 1000; ++i) ASSERT_EQ(copy[i * kChunkSize], i);
    EXPECT_EQ(get_reserved_memory() - initial_bytes,
              array.capacity_bytes() + copy.capacity_bytes());
  }
  EXPECT_EQ(get_reserved_memory(), initial_bytes);
}

}  // namespace dtree::test::common_growable_array
