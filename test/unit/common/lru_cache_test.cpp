#include "common/lru_cache.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

namespace dtree::test::common_lru_cache {

TEST(LruCache, EvictsTheLeastRecentlyUsedEntry) {
  LruCache<int, std::string> cache(20);
  const std::string* first = &cache.emplace(1, 10, "first");
  cache.emplace(2, 10, "second");
  cache.find(1);
  cache.emplace(3, 10, "third");
  cache.evict_to_capacity();
  EXPECT_EQ(cache.find(1), first);
  EXPECT_EQ(cache.find(2), nullptr);
  EXPECT_EQ(*cache.find(3), "third");
}

TEST(LruCache, ExceedsItsCapacityUntilTheNextInsertion) {
  LruCache<int, int> cache(20);
  cache.emplace(1, 15, 1);
  cache.emplace(2, 15, 2);
  EXPECT_NE(cache.find(1), nullptr);
  cache.emplace(3, 1, 3);
  EXPECT_EQ(cache.find(2), nullptr);
}

TEST(LruCache, KeepsAnOversizedEntryUntilCleared) {
  LruCache<int, int> cache(20);
  cache.emplace(1, 100, 1);
  cache.evict_to_capacity();
  EXPECT_NE(cache.find(1), nullptr);
  cache.clear();
  EXPECT_EQ(cache.find(1), nullptr);
}

TEST(LruCache, AddsNoEntryIfTheConstructorThrows) {
  LruCache<int, std::string> cache(20);
  EXPECT_THROW(cache.emplace(1, 10, std::string("abc"), size_t{4}), std::out_of_range);
  EXPECT_EQ(cache.find(1), nullptr);
}

}  // namespace dtree::test::common_lru_cache
