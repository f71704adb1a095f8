#include "data/key_sorter.h"

#include <gtest/gtest.h>

#include "training_fixture.h"

namespace dtree::test::data_key_sorter {

// The masks give 32-bit keys, many equal keys, distinct prefixes, and equal prefixes of unequal
// keys.
TEST(KeySorter, MatchesStandardSortAtBoundarySizes) {
  std::mt19937_64 random(1);
  run_with_each_instruction_set([&] {
    for (const Key mask : {Key{0xFFFF}, kMinKey | Key{1} << 40, Key{-1}, kMinKey | 7}) {
      for (const size_t size : {0, 1, 7, 8, 9, 127, 128, 129, 300}) {
        std::vector<Key> keys(size);
        std::vector<uint32_t> indices(size);
        std::vector<std::pair<Key, uint32_t>> expected(size);
        for (size_t i = 0; i < size; ++i) {
          keys[i] = static_cast<Key>(random()) & mask;
          indices[i] = i * 37 % 1009;
          expected[i] = {keys[i], indices[i]};
        }
        std::ranges::sort(expected);
        KeySorter sorter;
        const auto entries = sorter.sort_indices(keys, indices.data(), mask == 0xFFFF);
        ASSERT_EQ(entries.size(), size);
        for (size_t i = 0; i < size; ++i) {
          ASSERT_EQ(get_entry_index(entries[i]), expected[i].second);
          if (i == 0) continue;
          ASSERT_EQ(has_same_key(entries[i - 1], entries[i]),
                    expected[i - 1].first == expected[i].first);
        }
      }
    }
  });
}

}  // namespace dtree::test::data_key_sorter
