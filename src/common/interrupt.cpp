#include "common/interrupt.h"

#include "common/thread_pool.h"

namespace dtree {
namespace {

void (*default_interrupt_check)() = [] {};

}  // namespace

void check_for_interrupts() {
  ThreadPool* const thread_pool = ThreadPool::get_current();
  thread_pool != nullptr ? thread_pool->check_for_interrupts() : default_interrupt_check();
}

void set_interrupt_check(void (*check)()) { default_interrupt_check = check; }

}  // namespace dtree
