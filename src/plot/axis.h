// An axis maps positions to pixels, and chooses its ticks. A position is a coordinate in the units
// of the data; see get_axis_position.
#pragma once

#include <string>
#include <vector>

#include "plot/scatter_sample.h"

namespace dtree {

struct Tick {
  double position;
  std::string text;
};

class Axis {
 public:
  // Maps `extent`, plus a margin, to the range from `start_pixel` to `end_pixel`.
  Axis(const Feature& feature, Extent extent, double start_pixel, double end_pixel);

  const Feature& feature() const { return feature_; }
  const Extent& extent() const { return extent_; }
  // The result is clamped to the axis.
  double to_pixel(double position) const;
  // Returns as many ticks as fit without their labels overlapping.
  std::vector<Tick> compute_ticks(bool is_horizontal) const;

 private:
  std::vector<Tick> make_ticks(double max_tick_count) const;

  const Feature& feature_;
  Extent extent_;
  double start_pixel_;
  double end_pixel_;
};

}  // namespace dtree
