#include "plot/axis.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::plot_axis {

TEST(Axis, MapsPositionsAndChoosesRoundTicks) {
  const Model model = make_example_model();
  const Axis axis(model.features[0], {20, 60}, 0, 100);
  EXPECT_DOUBLE_EQ(axis.to_pixel(40), 50);
  EXPECT_EQ(axis.to_pixel(1000), 100);
  std::vector<std::string> labels;
  for (const Tick& tick : axis.compute_ticks(false)) labels.push_back(tick.text);
  EXPECT_EQ(labels, (std::vector<std::string>{"20", "30", "40", "50", "60"}));
}

}  // namespace dtree::test::plot_axis
