#include "common/random.h"

#include <gtest/gtest.h>

namespace dtree::test::common_random {

TEST(Random, MatchesSplitMix64ReferenceValues) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xE220A8397B1DCDAF);
  EXPECT_EQ(random.next(), 0x6E789E6AA1B965F4);
  // The first value is 0.883 of the 64-bit range.
  EXPECT_EQ(Random(0).next_below(1000), 883);
  EXPECT_NEAR(Random(0).next_double(), 0.883, 0.001);
}

TEST(Random, DerivedStreamsAreReproducibleAndDistinct) {
  const Random random(1);
  EXPECT_EQ(random.derive_stream(3).next(), random.derive_stream(3).next());
  EXPECT_NE(random.derive_stream(3).next(), random.derive_stream(4).next());
}

}  // namespace dtree::test::common_random
