#include "common/thread_pool.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <utility>

namespace dtree {
namespace {

thread_local size_t current_thread_index = 0;
thread_local ThreadPool* current_thread_pool = nullptr;

// Unwinds a task after the job has failed. The caller of run never sees it, because an earlier
// exception is already recorded.
struct TaskCancelled : std::exception {};

// Polls `is_done` for up to 200 microseconds, before the caller blocks. Boosting runs thousands of
// jobs per second, and many are shorter than the time needed to wake a blocked thread.
template <typename Predicate>
void spin_wait(Predicate is_done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!is_done() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

// Blocks all signals for its lifetime. New threads inherit the signal mask, and PostgreSQL's signal
// handlers must not run on them.
class ScopedSignalBlock {
 public:
  ScopedSignalBlock() {
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &saved_mask_);
  }
  ~ScopedSignalBlock() { pthread_sigmask(SIG_SETMASK, &saved_mask_, nullptr); }

 private:
  sigset_t saved_mask_{};
};

}  // namespace

ThreadPool::ThreadPool(size_t thread_count, InterruptHandler interrupt_handler)
    : thread_count_(thread_count),
      interrupt_handler_(std::move(interrupt_handler)),
      outer_pool_(std::exchange(current_thread_pool, this)) {}

ThreadPool::~ThreadPool() {
  current_thread_pool = outer_pool_;
  {
    const std::lock_guard lock(mutex_);
    is_shutting_down_ = true;
  }
  state_changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

ThreadPool* ThreadPool::get_current() { return current_thread_pool; }

size_t ThreadPool::get_thread_index() { return current_thread_index; }

size_t ThreadPool::get_usable_thread_count(ExecutionPolicy policy) const {
  const bool is_inside_task = current_thread_index != 0 || task_ != nullptr;
  return is_inside_task || policy == ExecutionPolicy::kSerial ? 1 : thread_count_;
}

void ThreadPool::run(size_t task_count, ExecutionPolicy policy, const Task& task) {
  if (task_count < 2 || get_usable_thread_count(policy) == 1) {
    for (size_t task_index = 0; task_index < task_count; ++task_index) {
      check_for_interrupts();
      task(task_index);
    }
    return;
  }
  start_threads();
  std::unique_lock lock(mutex_);
  task_ = &task;
  task_count_ = task_count;
  next_task_index_ = 0;
  ++job_id_;
  lock.unlock();
  state_changed_.notify_all();
  run_pending_tasks();
  spin_wait([&] { return active_thread_count_ == 0; });

  // The main thread has no task left, but must keep handling interrupts until the others finish.
  lock.lock();
  while (!state_changed_.wait_for(lock, std::chrono::milliseconds(10),
                                  [&] { return active_thread_count_ == 0; })) {
    lock.unlock();
    try {
      check_for_interrupts();
    } catch (...) {
      record_exception(std::current_exception());
    }
    lock.lock();
  }
  task_ = nullptr;
  has_failed_ = false;
  if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
}

void ThreadPool::check_for_interrupts() {
  if (current_thread_index == 0) {
    if (!has_failed_ && interrupt_handler_.is_pending()) handle_interrupt();
  } else if (is_paused_) {
    std::unique_lock lock(mutex_);
    ++paused_thread_count_;
    state_changed_.notify_all();
    state_changed_.wait(lock, [&] { return !is_paused_; });
    --paused_thread_count_;
  }
  if (has_failed_) throw TaskCancelled();
}

void ThreadPool::start_threads() {
  if (threads_.size() + 1 == thread_count_) return;
  const ScopedSignalBlock signal_block;
  while (threads_.size() + 1 < thread_count_) {
    threads_.emplace_back(&ThreadPool::run_thread_loop, this, threads_.size() + 1);
  }
}

void ThreadPool::run_thread_loop(size_t thread_index) {
  current_thread_index = thread_index;
  current_thread_pool = this;
  uint64_t last_job_id = 0;
  std::unique_lock lock(mutex_);
  while (true) {
    state_changed_.wait(lock, [&] {
      return is_shutting_down_ || (task_ != nullptr && job_id_ != last_job_id && !is_paused_);
    });
    if (is_shutting_down_) return;
    last_job_id = job_id_;
    ++active_thread_count_;
    lock.unlock();
    run_pending_tasks();
    lock.lock();
    --active_thread_count_;
    lock.unlock();
    state_changed_.notify_all();
    spin_wait([&] { return job_id_ != last_job_id; });
    lock.lock();
  }
}

void ThreadPool::run_pending_tasks() noexcept {
  try {
    for (size_t task_index = next_task_index_++; task_index < task_count_;
         task_index = next_task_index_++) {
      check_for_interrupts();
      (*task_)(task_index);
    }
  } catch (...) {
    record_exception(std::current_exception());
  }
}

void ThreadPool::record_exception(std::exception_ptr exception) {
  const std::lock_guard lock(mutex_);
  if (!exception_) exception_ = std::move(exception);
  has_failed_ = true;
}

void ThreadPool::handle_interrupt() {
  std::unique_lock lock(mutex_);
  is_paused_ = true;
  state_changed_.wait(lock, [&] { return paused_thread_count_ == active_thread_count_; });
  std::exception_ptr cancellation;
  try {
    interrupt_handler_.handle(progress_);
  } catch (...) {
    cancellation = std::current_exception();
  }
  // A cancellation replaces any exception from a task, because PostgreSQL raises it only once.
  if (cancellation && task_ != nullptr) {
    exception_ = cancellation;
    has_failed_ = true;
  }
  is_paused_ = false;
  lock.unlock();
  state_changed_.notify_all();
  if (cancellation) std::rethrow_exception(cancellation);
}

}  // namespace dtree
