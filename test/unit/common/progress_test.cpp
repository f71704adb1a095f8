#include "common/progress.h"

#include <gtest/gtest.h>

namespace dtree::test::common_progress {

TEST(Progress, RestartsWithEachStageAndStaysBelow100Percent) {
  Progress progress;
  progress.start("first", 8);
  progress.advance(2);
  EXPECT_EQ(progress.percent(), 25);
  progress.advance(20);
  EXPECT_EQ(progress.percent(), 99);
  progress.start("second", 0);
  EXPECT_EQ(progress.percent(), 0);
}

}  // namespace dtree::test::common_progress
