// Allocation and accounting of training memory, which enforce the setting dtree.max_memory.
//
// One total covers the process, so all aggregate states of a statement and all threads count toward
// the same limit. The total has two parts:
//
//   reserved bytes   Tracked blocks (TrackedVector, GrowableArray, RowBuffer) and MemoryReservation
//                    objects. They count for their whole lifetime.
//   heap bytes       The net size of all other allocations since run_with_heap_accounting began,
//                    or 0 outside it. See heap_accounting.h.
//
// Invariants:
// - A block is counted before its pages are touched, so exceeding the limit raises an error before
//   the memory becomes resident.
// - A failed allocation or reservation leaves the total unchanged.
// - The counters are atomic, so any thread may allocate and free.
//
// Blocks under 2 MB come from malloc. Larger blocks are mapped with mmap, so that they can use huge
// pages, grow without a copy, and return to the operating system as soon as they are freed.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace dtree {

void set_memory_limit(size_t bytes);
size_t get_reserved_memory();

// Throws an Error, and reserves nothing, if the total would exceed the limit.
void reserve_memory(size_t bytes);
void release_memory(size_t bytes) noexcept;

// Reserves bytes for its lifetime, on behalf of memory that is allocated elsewhere.
class MemoryReservation {
 public:
  MemoryReservation() = default;
  explicit MemoryReservation(size_t bytes) { resize(bytes); }
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  ~MemoryReservation() { release_memory(bytes_); }

  void resize(size_t bytes);

 private:
  size_t bytes_ = 0;
};

// A tracked block counts as reserved bytes, and an untracked block as heap bytes.
enum class Tracked : bool { kNo, kYes };

// Blocks have no header, so the caller passes the current size in `bytes` and the same `tracked`
// to each call. grow_block accepts a null `block` of 0 bytes, and may move the block.
void* allocate_block(size_t bytes, Tracked tracked = Tracked::kYes);
void* grow_block(void* block, size_t bytes, size_t new_bytes, Tracked tracked = Tracked::kYes);
void free_block(void* block, size_t bytes, Tracked tracked = Tracked::kYes) noexcept;

// Returns the size, at least `min_bytes`, to which a full block of `bytes` should grow.
size_t compute_grown_size(size_t bytes, size_t min_bytes);

// A standard allocator over allocate_block. `Tracking` is a type rather than a value, because
// std::allocator_traits can only rebind a template whose parameters are all types.
template <typename T, typename Tracking = std::integral_constant<Tracked, Tracked::kYes>>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <typename U>
  explicit BlockAllocator(const BlockAllocator<U, Tracking>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): containers allocate arrays of pointers too
  T* allocate(size_t count) {
    return static_cast<T*>(allocate_block(count * sizeof(T), Tracking::value));
  }
  void deallocate(T* block, size_t count) noexcept {
    free_block(block, count * sizeof(T), Tracking::value);
  }
  // NOLINTEND(bugprone-sizeof-expression)

  // Default-initializes the item, which avoids zeroing large arrays that are overwritten anyway.
  template <typename U>
  void construct(U* address) {
    ::new (static_cast<void*>(address)) U;
  }

  bool operator==(const BlockAllocator&) const = default;
};

// A vector in tracked memory. Unlike with std::vector, resize(n) leaves scalars uninitialized.
template <typename T>
using TrackedVector = std::vector<T, BlockAllocator<T>>;

// The untracked equivalent, for large arrays outside training that benefit from huge pages.
template <typename T>
using UntrackedVector =
    std::vector<T, BlockAllocator<T, std::integral_constant<Tracked, Tracked::kNo>>>;

// Returns space for at least `count` items in `scratch`. If it must grow, the old contents are
// freed first instead of being copied.
template <typename T>
T* reserve_scratch(TrackedVector<T>& scratch, size_t count) {
  if (scratch.size() < count) {
    scratch = TrackedVector<T>();
    scratch.resize(count);
  }
  return scratch.data();
}

}  // namespace dtree
