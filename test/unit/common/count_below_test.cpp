#include "common/count_below-inl.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace dtree::test::common_count_below {

TEST(CountBelow, MatchesLowerBoundAtVectorBoundaries) {
  for (const int count : {0, 1, 15, 16, 17, 32, 33}) {
    std::vector<int32_t> values(48, INT32_MAX);
    for (int i = 0; i < count; ++i) values[i] = i / 2 - 3;
    for (int32_t limit = -4; limit < 16; ++limit) {
      EXPECT_EQ(HWY_NAMESPACE::count_below(values.data(), count, limit),
                std::ranges::lower_bound(values, limit) - values.begin());
    }
  }
}

}  // namespace dtree::test::common_count_below
