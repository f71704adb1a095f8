#include "common/heap_accounting.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::common_heap_accounting {

TEST(HeapAccounting, ReturnsTheNetAllocationOfTheJob) {
  EXPECT_EQ(run_with_heap_accounting([] {
              count_heap_allocation(1000);
              count_heap_release(700);
            }),
            300);
  EXPECT_EQ(run_with_heap_accounting([] { count_heap_release(700); }), 0);
  EXPECT_FALSE(is_heap_accounting_active());
}

TEST(HeapAccounting, AppliesTheLimitOnlyDuringAJob) {
  set_memory_limit(1000);
  EXPECT_NO_THROW(count_heap_allocation(2000));
  EXPECT_THROW(run_with_heap_accounting([] { count_heap_allocation(2000); }), Error);
  EXPECT_FALSE(is_heap_accounting_active());
  set_memory_limit(SIZE_MAX);
}

}  // namespace dtree::test::common_heap_accounting
