#include "data/dictionary.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::data_dictionary {

// Short texts are distinguished by their fingerprints alone, so those must never collide.
TEST(Dictionary, DistinguishesTextsThatDifferInOneByteOrInLength) {
  std::vector<std::string> texts;
  for (size_t size = 0; size <= 17; ++size) {
    texts.emplace_back(size, '\0');
    for (size_t offset = 0; offset < size; ++offset) {
      for (const char byte : {'\1', 'a', '\x80', '\xFF'})
        texts.emplace_back(size, '\0')[offset] = byte;
    }
  }
  Dictionary dictionary;
  for (uint32_t code = 0; code < texts.size(); ++code) {
    ASSERT_EQ(dictionary.find(texts[code]), std::nullopt);
    ASSERT_EQ(dictionary.add(texts[code]), code);
  }
  for (uint32_t code = 0; code < texts.size(); ++code)
    EXPECT_EQ(dictionary.find(texts[code]), code);
  EXPECT_EQ(dictionary.copy_texts(), texts);
}

TEST(Dictionary, UsesOver80PercentOfTheMemoryLimitWithoutExceedingIt) {
  constexpr size_t kLimitBytes = size_t{64} << 20;
  constexpr size_t kTextSize = 1000;
  const auto make_text = [&](size_t index) { return fmt::format("{:{}}", index, kTextSize); };
  set_memory_limit(kLimitBytes);
  {
    Dictionary dictionary(Tracked::kYes);
    const auto exceed_limit = [&] {
      for (size_t i = 0; i < kLimitBytes / kTextSize; ++i) dictionary.add(make_text(i));
    };
    EXPECT_THROW(exceed_limit(), Error);
    EXPECT_LE(dictionary.get_memory_size(), get_reserved_memory());
    EXPECT_LE(get_reserved_memory(), kLimitBytes);
    EXPECT_GT(dictionary.size() * kTextSize, kLimitBytes * 8 / 10);
    EXPECT_EQ(dictionary.find(make_text(dictionary.size())), std::nullopt);
    EXPECT_EQ(dictionary[dictionary.size() - 1], make_text(dictionary.size() - 1));
  }
  EXPECT_EQ(get_reserved_memory(), 0);
  set_memory_limit(SIZE_MAX);
}

}  // namespace dtree::test::data_dictionary
