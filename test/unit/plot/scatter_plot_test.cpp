#include "plot/scatter_plot.h"

#include <gtest/gtest.h>

#include "example_model.h"

namespace dtree::test::plot_scatter_plot {

TEST(ScatterPlot, DrawsEachPointAndListsFixedValues) {
  const Model model = make_example_model();
  ScatterSample scatter(model, 0, std::nullopt);
  for (const Key age : {25, 45}) scatter.add(std::array{FeatureValue{age}, FeatureValue{2}}, 1);
  TextWriter out;
  write_plot(scatter, out);
  const std::string& svg = out.text();
  EXPECT_NE(svg.find("<circle"), svg.rfind("<circle"));
  EXPECT_NE(svg.find("2 rows. Held at color = red."), std::string::npos);
}

}  // namespace dtree::test::plot_scatter_plot
