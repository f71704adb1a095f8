// This library's operator new and operator delete, which report to common/heap_accounting.h.
//
// exports.map keeps them private. They use malloc as the standard ones do, so a block may be
// allocated by one set and freed by the other, as happens to a std::string that libfmt returns.
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "common/heap_accounting.h"

// A sanitizer replaces these operators itself.
#if !defined(WITH_SANITIZER)
namespace {

// Returns the usable size of `block` plus the size of malloc's chunk header.
size_t get_block_footprint(void* block) { return malloc_usable_size(block) + sizeof(size_t); }

// The block is counted before anything is written to it, and so before it becomes resident.
void* track_new_block(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (!dtree::is_heap_accounting_active()) return block;
  try {
    dtree::count_heap_allocation(get_block_footprint(block));
  } catch (...) {
    std::free(block);
    throw;
  }
  return block;
}

void free_tracked_block(void* block) noexcept {
  if (block != nullptr && dtree::is_heap_accounting_active())
    dtree::count_heap_release(get_block_footprint(block));
  std::free(block);
}

}  // namespace

void* operator new(size_t byte_count) { return track_new_block(std::malloc(byte_count)); }
void* operator new[](size_t byte_count) { return operator new(byte_count); }
void* operator new(size_t byte_count, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return operator new(byte_count);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void* operator new(size_t byte_count, std::align_val_t alignment) {
  return track_new_block(memalign(static_cast<size_t>(alignment), byte_count));
}

void operator delete(void* block) noexcept { free_tracked_block(block); }
void operator delete(void* block, size_t /*byte_count*/) noexcept { free_tracked_block(block); }
void operator delete[](void* block) noexcept { free_tracked_block(block); }
void operator delete[](void* block, size_t /*byte_count*/) noexcept { free_tracked_block(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  free_tracked_block(block);
}
void operator delete(void* block, size_t /*byte_count*/, std::align_val_t /*alignment*/) noexcept {
  free_tracked_block(block);
}
#endif
