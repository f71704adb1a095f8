#include "common/interrupt.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "common/thread_pool.h"

namespace dtree::test::common_interrupt {

TEST(Interrupt, ThreadPoolOverridesTheDefaultCheck) {
  set_interrupt_check([] { throw std::domain_error("cancelled"); });
  EXPECT_THROW(check_for_interrupts(), std::domain_error);
  {
    const ThreadPool thread_pool;
    EXPECT_NO_THROW(check_for_interrupts());
  }
  EXPECT_THROW(check_for_interrupts(), std::domain_error);
  set_interrupt_check([] {});
}

TEST(Interrupt, CancelsALongSort) {
  std::vector<int> values(20'000);
  set_interrupt_check([] { throw std::domain_error("cancelled"); });
  EXPECT_THROW(sort_interruptibly(values), std::domain_error);
  set_interrupt_check([] {});
}

}  // namespace dtree::test::common_interrupt
