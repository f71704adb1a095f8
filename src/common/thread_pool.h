// The threads of one training run, and their cancellation.
//
// The main thread is the one that constructed the pool, which is the PostgreSQL backend's thread.
// It has index 0, and is the only thread that may call PostgreSQL. The background threads start
// with the first parallel job, have all signals blocked, and are joined by the destructor.
//
// A job is one call of run(), and has three phases:
// 1. The main thread publishes the task function, increments job_id_ and wakes the other threads.
// 2. All threads, including the main thread, claim task indices from an atomic counter until none
//    is left. The assignment of tasks to threads is therefore not deterministic.
// 3. The main thread waits until no background thread is active, and checks for interrupts every
//    10 ms meanwhile. It then rethrows the job's exception, if there is one.
//
// Pausing. PostgreSQL's interrupt processing may return, raise an error, or exit the process
// without unwinding, so no other thread may run during it. When the main thread finds a pending
// interrupt, it sets is_paused_ and waits until every active thread has blocked in
// check_for_interrupts() or left the job. It then calls InterruptHandler::handle, and resumes the
// threads.
//
// Cancellation. The first exception from a task is recorded and sets has_failed_. Every other task
// then unwinds at its next check_for_interrupts(), and no new task starts. An exception from the
// interrupt handler does the same, and replaces an exception from a task.
//
// Invariants:
// - At most one job is parallel at a time. A run() inside one of its tasks executes serially.
// - No task is running when run() returns or throws, so tasks may refer to the caller's stack, and
//   the pool remains usable after an exception.
// - paused_thread_count_ <= active_thread_count_, and no thread joins a job during a pause.
// - A task must check for interrupts every few milliseconds, and must not hold a lock that another
//   task needs while it does so. Otherwise a pause is delayed or deadlocks.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "common/interrupt.h"
#include "common/progress.h"

namespace dtree {

// The callbacks through which the pool reaches PostgreSQL. Both run on the main thread only.
struct InterruptHandler {
  // Returns true if `handle` should be called. It is polled often, so it must be cheap.
  std::function<bool()> is_pending = [] { return false; };
  // Runs while all other threads are paused. It may return, throw or exit the process.
  std::function<void(const Progress&)> handle = [](const Progress& /*progress*/) {};
};

enum class ExecutionPolicy : bool { kSerial, kParallel };

constexpr ExecutionPolicy parallel_if(bool condition) {
  return condition ? ExecutionPolicy::kParallel : ExecutionPolicy::kSerial;
}

// A sequential pass over fewer values finishes before another thread wakes up.
constexpr size_t kMinParallelValueCount = 100'000;

class ThreadPool {
 public:
  using Task = std::function<void(size_t task_index)>;

  // `thread_count` includes the main thread.
  explicit ThreadPool(size_t thread_count = 1, InterruptHandler interrupt_handler = {});
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Returns the innermost pool that the calling thread belongs to, or null if there is none.
  static ThreadPool* get_current();

  // Returns the calling thread's index, which is below get_thread_count(), for selecting per-thread
  // scratch space.
  static size_t get_thread_index();

  size_t get_thread_count() const { return thread_count_; }
  Progress& progress() { return progress_; }

  // Returns the number of threads that a job started now would use. That is 1 if `policy` is
  // kSerial or the caller is a task of a parallel job.
  size_t get_usable_thread_count(ExecutionPolicy policy) const;

  // Calls `task` with each index from 0 to `task_count` - 1, and rethrows the first exception.
  void run(size_t task_count, ExecutionPolicy policy, const Task& task);

  // Handles a pending interrupt on the main thread, or blocks during a pause on any other thread.
  // Throws if the job has been cancelled or has failed.
  void check_for_interrupts();

 private:
  void start_threads();
  void run_thread_loop(size_t thread_index);
  void run_pending_tasks() noexcept;
  void record_exception(std::exception_ptr exception);
  void handle_interrupt();

  Progress progress_;
  const size_t thread_count_;
  const InterruptHandler interrupt_handler_;
  ThreadPool* const outer_pool_;  // The destructor makes this the current pool again.
  std::vector<std::thread> threads_;

  // The members below are written under mutex_, except next_task_index_. The atomic ones are also
  // read without it.
  std::mutex mutex_;
  std::condition_variable state_changed_;
  const Task* task_ = nullptr;  // This is null between parallel jobs.
  size_t task_count_ = 0;
  std::atomic<uint64_t> job_id_{0};
  // These count the background threads that have joined the job, and those of them that are paused.
  std::atomic<size_t> active_thread_count_{0};
  size_t paused_thread_count_ = 0;
  bool is_shutting_down_ = false;
  std::exception_ptr exception_;
  std::atomic<size_t> next_task_index_{0};
  std::atomic<bool> is_paused_{false};
  std::atomic<bool> has_failed_{false};
};

}  // namespace dtree
