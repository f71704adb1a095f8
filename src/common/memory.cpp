#include "common/memory.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

#include "common/error.h"
#include "common/heap_accounting.h"

namespace dtree {
namespace {

// Blocks of at least this size, which is that of a huge page, are allocated with mmap.
constexpr size_t kLargeBlockBytes = size_t{2} << 20;

std::atomic<size_t> memory_limit_bytes{SIZE_MAX};
std::atomic<size_t> reserved_bytes{0};

std::atomic<bool> heap_accounting_active{false};
// The net allocation under run_with_heap_accounting. Freeing older blocks can make it negative.
std::atomic<int64_t> heap_bytes{0};

// Constructing an Error allocates, so operator new throws this instead.
struct HeapLimitExceeded : std::bad_alloc {
  explicit HeapLimitExceeded(size_t bytes) : needed_bytes(bytes) {}

  size_t needed_bytes;
};

size_t compute_total_bytes() { return reserved_bytes + std::max<int64_t>(heap_bytes, 0); }

std::string format_memory_size(size_t bytes) {
  const size_t kilobytes = (bytes + 1023) / 1024;
  if (kilobytes < 10240) return fmt::format("{} kB", kilobytes);
  return fmt::format("{} MB", (kilobytes + 1023) / 1024);
}

[[noreturn]] void throw_memory_limit_exceeded(size_t needed_bytes) {
  throw Error(ErrorCode::kConfigurationLimitExceeded,
              "dtree needs more memory than dtree.max_memory allows")
      .with_detail("It needed {} so far, and the setting is {}.", format_memory_size(needed_bytes),
                   format_memory_size(memory_limit_bytes))
      .with_hint(
          "Raise dtree.max_memory, train on fewer rows with TABLESAMPLE, or use fewer columns.");
}

// malloc keeps freed blocks resident, although they no longer count. Near the limit they are
// returned to the kernel, at most once for each sixteenth of the limit that has been freed.
std::atomic<size_t> freed_heap_bytes{0};

void trim_heap(size_t total_bytes) {
  const size_t freed_bytes = freed_heap_bytes;
  if (freed_bytes < std::max(memory_limit_bytes / 16, kLargeBlockBytes) ||
      total_bytes + freed_bytes <= memory_limit_bytes)
    return;
  freed_heap_bytes = 0;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// Returns `bytes` plus malloc's header and padding, if the block comes from malloc. That overhead
// dominates when a GROUP BY has many small groups.
size_t compute_footprint(size_t bytes) {
  constexpr size_t kMallocOverhead = 16;
  return bytes == 0 || bytes >= kLargeBlockBytes ? bytes : bytes + kMallocOverhead;
}

void count_block(size_t bytes, Tracked tracked) {
  tracked == Tracked::kYes ? reserve_memory(bytes) : count_heap_allocation(bytes);
}

void uncount_block(size_t bytes, Tracked tracked) noexcept {
  tracked == Tracked::kYes ? release_memory(bytes) : count_heap_release(bytes);
}

// Returns `block` if the allocation succeeded. Otherwise uncounts `counted_bytes` and throws.
void* check_allocation(void* block, size_t counted_bytes, Tracked tracked) {
  if (block != nullptr && block != MAP_FAILED) return block;
  uncount_block(counted_bytes, tracked);
  throw std::bad_alloc();
}

}  // namespace

void set_memory_limit(size_t bytes) { memory_limit_bytes.store(bytes, std::memory_order_relaxed); }

size_t get_reserved_memory() { return reserved_bytes; }

void reserve_memory(size_t bytes) {
  reserved_bytes += bytes;
  const size_t total_bytes = compute_total_bytes();
  if (total_bytes <= memory_limit_bytes) return trim_heap(total_bytes);
  reserved_bytes -= bytes;
  throw_memory_limit_exceeded(total_bytes);
}

void release_memory(size_t bytes) noexcept { reserved_bytes -= bytes; }

void MemoryReservation::resize(size_t bytes) {
  if (bytes > bytes_) reserve_memory(bytes - bytes_);
  if (bytes < bytes_) release_memory(bytes_ - bytes);
  bytes_ = bytes;
}

bool is_heap_accounting_active() noexcept { return heap_accounting_active; }

void count_heap_allocation(size_t bytes) {
  if (!heap_accounting_active) return;
  heap_bytes += static_cast<int64_t>(bytes);
  const size_t total_bytes = compute_total_bytes();
  if (total_bytes <= memory_limit_bytes) return trim_heap(total_bytes);
  heap_bytes -= static_cast<int64_t>(bytes);
  throw HeapLimitExceeded(total_bytes);
}

void count_heap_release(size_t bytes) noexcept {
  if (!heap_accounting_active) return;
  heap_bytes -= static_cast<int64_t>(bytes);
  freed_heap_bytes += bytes;
}

size_t run_with_heap_accounting(const std::function<void()>& operation) {
  struct AccountingScope {
    const bool was_active = heap_accounting_active.exchange(true);
    const int64_t initial_bytes = heap_bytes;

    ~AccountingScope() {
      heap_accounting_active = was_active;
      heap_bytes = initial_bytes;
    }
  };
  try {
    const AccountingScope scope;
    operation();
    return std::max<int64_t>(heap_bytes - scope.initial_bytes, 0);
  } catch (const HeapLimitExceeded& error) {
    throw_memory_limit_exceeded(error.needed_bytes);
  }
}

void* allocate_block(size_t bytes, Tracked tracked) {
  const size_t footprint = compute_footprint(bytes);
  count_block(footprint, tracked);
  if (bytes < kLargeBlockBytes) return check_allocation(std::malloc(bytes), footprint, tracked);
  void* block = check_allocation(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), footprint,
      tracked);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void* grow_block(void* block, size_t bytes, size_t new_bytes, Tracked tracked) {
  if (bytes >= kLargeBlockBytes) {
    count_block(new_bytes - bytes, tracked);
    return check_allocation(mremap(block, bytes, new_bytes, MREMAP_MAYMOVE), new_bytes - bytes,
                            tracked);
  }
  void* new_block = allocate_block(new_bytes, tracked);
  if (bytes > 0) std::memcpy(new_block, block, bytes);
  free_block(block, bytes, tracked);
  return new_block;
}

void free_block(void* block, size_t bytes, Tracked tracked) noexcept {
  if (block == nullptr) return;
  if (bytes < kLargeBlockBytes) {
    std::free(block);
    if (tracked == Tracked::kYes) freed_heap_bytes += bytes;
  } else {
    munmap(block, bytes);
  }
  uncount_block(compute_footprint(bytes), tracked);
}

// Large blocks grow without a copy, so small increments are cheap and leave little space unused.
size_t compute_grown_size(size_t bytes, size_t min_bytes) {
  const size_t grown_bytes =
      std::max(min_bytes, bytes + bytes / (bytes < kLargeBlockBytes ? 2 : 16));
  return grown_bytes <= kLargeBlockBytes
             ? grown_bytes
             : (grown_bytes + kLargeBlockBytes - 1) / kLargeBlockBytes * kLargeBlockBytes;
}

}  // namespace dtree
