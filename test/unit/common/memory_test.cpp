#include "common/memory.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::common_memory {

TEST(Memory, FailedReservationLeavesTheTotalUnchanged) {
  set_memory_limit(1000);
  {
    MemoryReservation reservation(1000);
    EXPECT_THROW(reservation.resize(1001), Error);
    EXPECT_THROW(TrackedVector<char>(1), Error);
    EXPECT_EQ(get_reserved_memory(), 1000);
    EXPECT_NO_THROW(UntrackedVector<char>(5000));
  }
  EXPECT_EQ(get_reserved_memory(), 0);
  set_memory_limit(SIZE_MAX);
}

TEST(Memory, LargeBlocksGrowInSmallerIncrements) {
  EXPECT_EQ(compute_grown_size(1000, 1001), 1500);
  EXPECT_EQ(compute_grown_size(1000, 4000), 4000);
  EXPECT_EQ(compute_grown_size(64 << 20, (64 << 20) + 1), 68 << 20);
}

}  // namespace dtree::test::common_memory
