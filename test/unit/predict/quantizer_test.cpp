#include "predict/quantizer.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>
#include <set>

#include "predict/synthetic_model.h"

namespace dtree::test::predict_quantizer {

TEST(KeyQuantizer, UsesOddOrdinalsForFractions) {
  const KeyQuantizer quantizer({{10, false}, {20, true}}, ColumnType::kInteger);
  EXPECT_EQ(quantizer.quantize_threshold({20, true}), 21);
  EXPECT_EQ(quantizer.quantize_value({5}), 0);
  EXPECT_EQ(quantizer.quantize_value({21, false, true}), 21);
  EXPECT_EQ(quantizer.quantize_value({21}), 22);
  EXPECT_EQ(quantizer.quantize_value({100}), 24);
}

RC_GTEST_PROP(KeyQuantizer, PreservesEveryComparison, (uint64_t seed, bool is_bigint)) {
  std::mt19937_64 random(seed);
  const auto draw_key = [&] { return static_cast<Key>(random()); };
  const auto add_saturating = [](Key key, Key offset) {
    return static_cast<Key>(std::clamp<Int128>(Int128{key} + offset, kMinKey, kMaxKey));
  };
  const Key center = std::array<Key, 4>{0, draw_key(), kMinKey, kMaxKey}[random() % 4];
  const uint64_t range_shift = random() % 64;
  std::set<Threshold> thresholds;
  for (size_t count = 1 + random() % 40; count > 0; --count) {
    const Key key = std::min(add_saturating(center, draw_key() >> range_shift), kMaxKey - 1);
    thresholds.insert({key, is_bigint && random() % 2 == 0});
  }
  const KeyQuantizer quantizer({thresholds.begin(), thresholds.end()},
                               is_bigint ? ColumnType::kBigInt : ColumnType::kTimestamp);

  std::vector<Key> keys{kMinKey + 1, kMaxKey, draw_key()};
  for (const Threshold threshold : thresholds) {
    for (const Key offset : {-1, 0, 1, 2, 3})
      keys.push_back(std::max(add_saturating(threshold.key, offset), kMinKey + 1));
  }
  for (const Key key : keys) {
    for (const FeatureValue value : {FeatureValue{key}, FeatureValue{key, false, is_bigint}}) {
      const int32_t ordinal = quantizer.quantize_value(value);
      RC_ASSERT(std::ranges::all_of(thresholds, [&](Threshold threshold) {
        return (ordinal <= quantizer.quantize_threshold(threshold)) ==
               is_less_equal(value, threshold);
      }));
    }
  }
}

TEST(ThresholdBinMapper, CountsTheThresholdsBelowEachOrdinal) {
  for (const int32_t threshold_count : {1, 15, 16, 17, 255}) {
    // The last input has the thresholds 0, 1, 2 and so on, which are added in descending order.
    ThresholdBinMapper mapper(64);
    for (int32_t i = threshold_count; i-- > 0;) ASSERT_TRUE(mapper.try_add_threshold({i, 126, 1}));
    std::array<int32_t, 128> slots{};
    std::array<uint8_t, 128> bins{};
    predict_synthetic_model::for_each_instruction_set([&] {
      for (int32_t ordinal = -1; ordinal <= threshold_count + 1; ++ordinal) {
        slots[126] = slots[127] = ordinal;
        ASSERT_FALSE(mapper.compute_bins(slots.data(), bins.data()));
        ASSERT_EQ(bins[63], std::clamp(ordinal, 0, threshold_count));
      }
      slots[126] = INT32_MIN;
      slots[127] = INT32_MAX;
      ASSERT_TRUE(mapper.compute_bins(slots.data(), bins.data()));
      EXPECT_EQ(bins[63], 0);
      EXPECT_EQ(bins[127], threshold_count);
    });
  }
}

TEST(ThresholdBinMapper, RejectsThe256thThresholdAndThe65thInput) {
  ThresholdBinMapper mapper(65);
  for (int32_t i = 0; i < 255; ++i) ASSERT_TRUE(mapper.try_add_threshold({i, 0, 1}));
  EXPECT_TRUE(mapper.try_add_threshold({7, 0, 1}));
  EXPECT_FALSE(mapper.try_add_threshold({255, 0, 1}));
  EXPECT_FALSE(mapper.try_add_threshold({0, 2 * 64, 1}));
}

}  // namespace dtree::test::predict_quantizer
