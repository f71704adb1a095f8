#include "metrics/split_curve.h"

#include <gtest/gtest.h>

namespace dtree::test::metrics_split_curve {

TEST(SplitCurve, SendsMissingValuesToTheBetterSide) {
  ContingencyTable table;
  table.add(as_bytes(Key{1}), "a");
  table.add(as_bytes(Key{3}), "b", 2);
  table.add("", "a");
  std::vector<SplitCurvePoint> points;
  compute_split_curve(table, ColumnType::kInteger, Criterion::kGini,
                      [&](const SplitCurvePoint& point) { points.push_back(point); });
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[0].threshold, Threshold{2});
  EXPECT_EQ(points[0].left_row_count, 2);
  EXPECT_DOUBLE_EQ(points[0].gain, 0.5);
  EXPECT_EQ(points[1].threshold, kInfiniteThreshold);
  EXPECT_DOUBLE_EQ(points[1].impurity, 1.0 / 3);
}

}  // namespace dtree::test::metrics_split_curve
