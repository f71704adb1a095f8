#include "plot/axis.h"

#include <algorithm>

#include "data/value_format.h"
#include "explain/rule_formatter.h"
#include "plot/text_layout.h"

namespace dtree {
namespace {

// Rounds up to 1, 2 or 5 times a power of ten.
double round_up_interval(double min_interval) {
  const double power = std::pow(10.0, std::floor(std::log10(min_interval)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= min_interval) return factor * power;
  }
  return 10 * power;
}

double choose_tick_interval(ColumnType type, double min_interval) {
  if (is_integer(type) || type == ColumnType::kDate)
    return round_up_interval(std::max(min_interval, 1.0));
  if (is_number(type)) return round_up_interval(min_interval);
  // Time values are microseconds, and their ticks fall on whole days, hours or minutes.
  for (const double unit : {86'400e6, 3600e6, 60e6}) {
    if (min_interval > unit / 2)
      return unit * round_up_interval(std::max(min_interval / unit, 1.0));
  }
  return round_up_interval(std::max(min_interval, 1.0));
}

std::string format_tick(ColumnType type, double position) {
  if (is_number(type)) return format_rounded(position, 15);
  const auto key = static_cast<Key>(std::clamp(position, -9e18, 9e18));
  if (!is_valid_key(type, key)) return "";
  const bool is_timestamp = type == ColumnType::kTimestamp || type == ColumnType::kTimestampTz;
  return is_timestamp && key % kMicrosPerDay == 0
             ? format_value(ColumnType::kDate, key / kMicrosPerDay)
             : format_value(type, key);
}

}  // namespace

Axis::Axis(const Feature& feature, Extent extent, double start_pixel, double end_pixel)
    : feature_(feature), start_pixel_(start_pixel), end_pixel_(end_pixel) {
  double margin = std::max((extent.high - extent.low) * 0.04, std::abs(extent.low) * 1e-13);
  if (feature.is_categorical || extent.low == extent.high) margin = std::max(margin, 0.5);
  margin = std::max(margin, 1e-300);
  extent_ = {extent.low - margin, extent.high + margin};
}

double Axis::to_pixel(double position) const {
  return std::lerp(start_pixel_, end_pixel_,
                   std::clamp((position - extent_.low) / (extent_.high - extent_.low), 0.0, 1.0));
}

std::vector<Tick> Axis::compute_ticks(bool is_horizontal) const {
  for (int max_tick_count = feature_.is_categorical ? 24 : 9;; --max_tick_count) {
    std::vector<Tick> ticks = make_ticks(max_tick_count);
    const auto are_overlapping = [&](const Tick& a, const Tick& b) {
      const double min_distance =
          is_horizontal ? (estimate_text_width(a.text) + estimate_text_width(b.text)) / 2 + 10 : 16;
      return std::abs(to_pixel(b.position) - to_pixel(a.position)) < min_distance;
    };
    if (max_tick_count == 1 || std::ranges::adjacent_find(ticks, are_overlapping) == ticks.end())
      return ticks;
  }
}

std::vector<Tick> Axis::make_ticks(double max_tick_count) const {
  const double min_interval = (extent_.high - extent_.low) / max_tick_count;
  const double interval = feature_.is_categorical
                              ? std::ceil(min_interval)
                              : choose_tick_interval(feature_.type, min_interval);
  std::vector<Tick> ticks;
  for (int i = 0; i <= max_tick_count; ++i) {
    const double position = (std::ceil(extent_.low / interval) + i) * interval;
    if (position > extent_.high) break;
    if (!feature_.is_categorical) {
      ticks.push_back({position, format_tick(feature_.type, position)});
    } else if (position >= 0 && position <= feature_.categories.size()) {
      const auto code = static_cast<uint32_t>(position);
      ticks.push_back({position, code < feature_.categories.size()
                                     ? truncate_to_width(feature_.categories[code], 110)
                                     : "(other)"});
    }
  }
  return ticks;
}

}  // namespace dtree
