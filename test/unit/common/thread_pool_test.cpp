#include "common/thread_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <vector>

namespace dtree::test::common_thread_pool {

constexpr ExecutionPolicy kParallel = ExecutionPolicy::kParallel;

TEST(ThreadPool, RunsEveryTaskOnce) {
  ThreadPool thread_pool(4);
  std::vector<int> call_counts(1000);
  for (int job_index = 0; job_index < 50; ++job_index) {
    thread_pool.run(call_counts.size(), kParallel,
                    [&](size_t task_index) { ++call_counts[task_index]; });
  }
  EXPECT_EQ(call_counts, std::vector<int>(1000, 50));
}

TEST(ThreadPool, RunsSerialAndNestedJobsOnTheCallingThread) {
  ThreadPool thread_pool(4);
  thread_pool.run(100, ExecutionPolicy::kSerial,
                  [](size_t /*task_index*/) { EXPECT_EQ(ThreadPool::get_thread_index(), 0); });
  thread_pool.run(8, kParallel, [&](size_t /*outer_index*/) {
    const size_t expected = ThreadPool::get_thread_index();
    thread_pool.run(8, kParallel, [&](size_t /*inner_index*/) {
      EXPECT_EQ(ThreadPool::get_thread_index(), expected);
    });
  });
}

TEST(ThreadPool, RethrowsAnExceptionAndRemainsUsable) {
  ThreadPool thread_pool(3);
  const auto throw_at_70 = [](size_t task_index) {
    if (task_index == 70) throw std::domain_error("task");
  };
  EXPECT_THROW(thread_pool.run(100, kParallel, throw_at_70), std::domain_error);
  EXPECT_NO_THROW(thread_pool.run(50, kParallel, throw_at_70));
}

TEST(ThreadPool, CancelsInfiniteTasksOnInterrupt) {
  std::atomic<int> iteration_count = 0;
  ThreadPool thread_pool(
      3, {[&] { return iteration_count > 1000; },
          [](const Progress& /*progress*/) { throw std::domain_error("cancelled"); }});
  const auto loop_forever = [&](size_t /*task_index*/) {
    for (;; ++iteration_count) check_for_interrupts();
  };
  EXPECT_THROW(thread_pool.run(3, kParallel, loop_forever), std::domain_error);
}

}  // namespace dtree::test::common_thread_pool
