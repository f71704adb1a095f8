// A failed allocation or thread start is an ordinary exception, wherever it happens.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <system_error>

#include "common/error.h"
#include "common/memory.h"
#include "io/binary_codec.h"
#include "table.h"

// A sanitizer provides its own operator new.
#if !defined(WITH_SANITIZER)
namespace {

// The call that finds its counter at 0 fails.
std::atomic<int64_t> remaining_allocations{-1};
std::atomic<int64_t> remaining_thread_starts{-1};

}  // namespace

void* operator new(size_t bytes) {
  void* block = remaining_allocations-- == 0 ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((visibility("default"))) int pthread_create(
    pthread_t* thread, const pthread_attr_t* attributes, void* (*start_routine)(void*),
    void* argument) noexcept {
  if (remaining_thread_starts-- == 0) return EAGAIN;
  return reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"))(
      thread, attributes, start_routine, argument);
}
#endif

namespace dtree::test {
namespace {

constexpr auto kSmallTrainingOptions = std::to_array(
    {R"("max_depth": 2, "cv": 2)", R"("method": "forest", "n_trees": 2, "max_depth": 2)",
     R"("method": "boost", "n_trees": 2, "max_depth": 2)"});

// Makes every `stride`-th call fail, one per run, until `job` completes. Returns the number of
// failed runs.
template <typename Job>
int inject_failures(std::atomic<int64_t>& remaining_calls, int64_t stride, Job job) {
  const std::string expected = job();
  for (int failure_count = 0;; ++failure_count) {
    remaining_calls = failure_count * stride;
    try {
      const std::string result = job();
      const bool has_completed = remaining_calls.exchange(-1) >= 0;
      EXPECT_TRUE(result == expected);
      if (has_completed) return failure_count;
    } catch (const std::bad_alloc&) {
    } catch (const std::system_error&) {
    }
    remaining_calls = -1;
    EXPECT_EQ(get_reserved_memory(), 0);
  }
}

#if !defined(WITH_SANITIZER)
TEST(FaultInjection, SurvivesEachFailedAllocation) {
  const Table table = make_random_table({60, 2, true, true, true}, 1);
  for (const char* options : kSmallTrainingOptions) {
    EXPECT_GT(inject_failures(remaining_allocations, 1,
                              [&] { return encode_model(train_test_model(table, options, 1, 2)); }),
              100);
  }
}

TEST(FaultInjection, SurvivesFailuresInThreads) {
  const Table table = make_random_table({20'000, 2, false, false, true}, 1);
  for (const char* options : kSmallTrainingOptions) {
    const auto job = [&] { return encode_model(train_test_model(table, options, 3)); };
    EXPECT_GT(inject_failures(remaining_allocations, 29, job), 10);
    EXPECT_EQ(inject_failures(remaining_thread_starts, 1, job), 2);
  }
}
#endif

TEST(FaultInjection, ReleasesMemoryAtEachLimit) {
  const Table table = make_random_table({20'000, 3, true, true, true}, 1);
  for (const char* options : kSmallTrainingOptions) {
    int failure_count = 0;
    for (size_t limit = 1000; limit < 64'000'000; limit += limit / 4) {
      set_memory_limit(limit);
      try {
        train_test_model(table, options, 2);
        break;
      } catch (const Error& error) {
        failure_count += static_cast<int>(error.code() == ErrorCode::kConfigurationLimitExceeded);
      }
      EXPECT_EQ(get_reserved_memory(), 0);
    }
    set_memory_limit(SIZE_MAX);
    EXPECT_GT(failure_count, 20);
  }
}

}  // namespace
}  // namespace dtree::test
