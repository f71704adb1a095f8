#include "common/limits.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace dtree::test::common_limits {

TEST(Limits, ModelSizeLimitsAreInclusive) {
  EXPECT_NO_THROW(check_model_size(kMaxModelBytes));
  EXPECT_THROW(check_model_size(kMaxModelBytes + 1), Error);
  EXPECT_NO_THROW(check_decoded_size(kMaxDecodedBytes));
  EXPECT_THROW(check_decoded_size(kMaxDecodedBytes + 1), Error);
}

}  // namespace dtree::test::common_limits
