// Counts ordinary heap allocations, such as those of std::vector, std::string and libraries, toward
// the memory limit.
//
// The extension's operator new and operator delete (extension/heap_operators.cpp) report every
// block to count_heap_allocation and count_heap_release. Both do nothing outside
// run_with_heap_accounting, so prediction and its caches are never subject to the limit.
//
// Blocks carry no record of whether they were counted. Only the net change is maintained, and it is
// discarded when run_with_heap_accounting returns. For example, if its `operation` allocates 10 MB
// and frees 7 MB, it returns 3 MB. To keep those 3 MB counted, the caller puts them in a
// MemoryReservation, as make_tracked_shared does. memory.h describes the total that is limited.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "common/memory.h"

namespace dtree {

// Runs `operation` with the allocations of all threads counted, and returns the number of bytes
// that it leaves allocated. Those no longer count unless the caller reserves them. Calls may be
// nested. Throws an Error if `operation` exceeds the memory limit.
size_t run_with_heap_accounting(const std::function<void()>& operation);

// Throws a subclass of std::bad_alloc, and counts nothing, if the total would exceed the limit.
void count_heap_allocation(size_t bytes);
void count_heap_release(size_t bytes) noexcept;
bool is_heap_accounting_active() noexcept;

// Works like std::make_shared, and reserves the memory that the constructor of T allocates for the
// lifetime of the object.
template <typename T, typename... Args>
std::shared_ptr<T> make_tracked_shared(Args&&... args) {
  struct Owner {
    MemoryReservation reservation;
    std::optional<T> object;
  };
  const auto owner = std::make_shared<Owner>();
  const size_t bytes =
      run_with_heap_accounting([&] { owner->object.emplace(std::forward<Args>(args)...); });
  owner->reservation.resize(sizeof(Owner) + bytes);
  return {owner, &*owner->object};
}

}  // namespace dtree
