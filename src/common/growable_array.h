// An array of trivially copyable items that, once large, grows in small increments without copying.
//
// A std::vector that doubles needs three times its contents while it copies them. This array needs
// about a sixteenth more than its contents, so it can fill nearly all of dtree.max_memory.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>

#include "common/memory.h"

namespace dtree {

template <typename T>
class GrowableArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit GrowableArray(Tracked tracked) : tracked_(tracked) {}
  GrowableArray(const GrowableArray& other) : tracked_(other.tracked_) {
    append({other.items_, other.size_});
  }
  GrowableArray(GrowableArray&& other) noexcept : tracked_(other.tracked_) { swap(other); }
  GrowableArray& operator=(GrowableArray other) noexcept {
    swap(other);
    return *this;
  }
  ~GrowableArray() { free_block(items_, capacity_bytes_, tracked_); }

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  size_t capacity_bytes() const { return capacity_bytes_; }
  Tracked tracked() const { return tracked_; }
  const T* data() const { return items_; }
  const T& operator[](size_t index) const { return items_[index]; }
  T& operator[](size_t index) { return items_[index]; }

  void reserve(size_t count) {
    if (count * sizeof(T) <= capacity_bytes_) return;
    const size_t bytes = compute_grown_size(capacity_bytes_, count * sizeof(T));
    items_ = static_cast<T*>(grow_block(items_, capacity_bytes_, bytes, tracked_));
    capacity_bytes_ = bytes;
  }

  // Appends `count` uninitialized items, and returns a pointer to the first.
  T* extend(size_t count) {
    reserve(size_ + count);
    return items_ + std::exchange(size_, size_ + count);
  }
  // `items` must not point into this array.
  void append(std::span<const T> items) { std::ranges::copy(items, extend(items.size())); }
  void push_back(T item) { *extend(1) = item; }

 private:
  void swap(GrowableArray& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_bytes_, other.capacity_bytes_);
    std::swap(tracked_, other.tracked_);
  }

  T* items_ = nullptr;
  size_t size_ = 0;
  size_t capacity_bytes_ = 0;
  Tracked tracked_;
};

}  // namespace dtree
