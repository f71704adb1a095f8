// A cache that is bounded in bytes and evicts the least recently used entry first.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <unordered_map>
#include <utility>

namespace dtree {

// A value keeps its address until it is evicted, and need not be movable.
template <typename Key, typename Value, typename Hash = std::hash<Key>>
class LruCache {
 public:
  explicit LruCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}
  LruCache(const LruCache&) = delete;
  LruCache& operator=(const LruCache&) = delete;

  // Returns the value for `key` and marks it as most recently used, or returns null.
  Value* find(const Key& key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->value;
  }

  // Constructs a value of `size_bytes` from `arguments`. The cache must not contain `key`. Eviction
  // comes first, so the new entry may take the total above the capacity until the next eviction.
  template <typename... Arguments>
  Value& emplace(const Key& key, size_t size_bytes, Arguments&&... arguments) {
    evict_to_capacity();
    // The entry joins entries_ last, so that an exception leaves the cache consistent.
    std::list<Entry> new_entry;
    new_entry.emplace_back(key, size_bytes, std::forward<Arguments>(arguments)...);
    index_.emplace(key, new_entry.begin());
    entries_.splice(entries_.begin(), new_entry);
    total_bytes_ += size_bytes;
    return entries_.front().value;
  }

  // Evicts entries until the total fits the capacity, but never the most recently used entry.
  void evict_to_capacity() {
    while (total_bytes_ > capacity_bytes_ && entries_.size() > 1) {
      total_bytes_ -= entries_.back().size_bytes;
      index_.erase(entries_.back().key);
      entries_.pop_back();
    }
  }

  void clear() {
    index_.clear();
    entries_.clear();
    total_bytes_ = 0;
  }

 private:
  struct Entry {
    template <typename... Arguments>
    Entry(Key entry_key, size_t entry_bytes, Arguments&&... arguments)
        : key(std::move(entry_key)),
          size_bytes(entry_bytes),
          value(std::forward<Arguments>(arguments)...) {}

    Key key;
    size_t size_bytes;
    Value value;
  };

  const size_t capacity_bytes_;
  size_t total_bytes_ = 0;
  std::list<Entry> entries_;  // The most recently used entry is first.
  std::unordered_map<Key, typename std::list<Entry>::iterator, Hash> index_;
};

}  // namespace dtree
