// Cooperative cancellation: the core's equivalent of PostgreSQL's CHECK_FOR_INTERRUPTS.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace dtree {

// Throws if the statement has been cancelled. Long computations must call this every few
// milliseconds, on whichever thread they run. It delegates to the thread's ThreadPool if there is
// one, and otherwise to the function passed to set_interrupt_check.
void check_for_interrupts();

// Sets the function that check_for_interrupts calls outside a ThreadPool.
void set_interrupt_check(void (*check)());

// Checks for interrupts on every 16,384th `iteration`, for loops whose body is very short.
inline void poll_interrupts(size_t iteration) {
  if (iteration % 16'384 == 0) check_for_interrupts();
}

// Works like std::sort, and checks for interrupts while it runs.
template <typename Range, typename Less = std::less<>>
void sort_interruptibly(Range& range, Less less = {}) {
  size_t comparison_count = 0;
  std::sort(range.begin(), range.end(), [&](const auto& a, const auto& b) {
    poll_interrupts(++comparison_count);
    return less(a, b);
  });
}

}  // namespace dtree
