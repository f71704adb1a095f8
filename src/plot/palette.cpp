#include "plot/palette.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace dtree {
namespace {

// These are Okabe and Ito's palette without black, followed by Paul Tol's muted palette.
constexpr std::array<uint32_t, 16> kLabelColors{
    0xE69F00, 0x0072B2, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0xF0E442, 0x332288,
    0x117733, 0x882255, 0x999933, 0x44AA99, 0xAA4499, 0xCC6677, 0x88CCEE, 0xDDCC77};
// These are five stops of the viridis color map, reversed.
constexpr std::array<uint32_t, 5> kValueColors{0xFDE725, 0x5EC962, 0x21918C, 0x3B528B, 0x440154};
constexpr uint32_t kWhite = 0xFFFFFF;

uint32_t blend_colors(uint32_t from, uint32_t to, double fraction) {
  uint32_t color = 0;
  for (const int shift : {0, 8, 16}) {
    color |= std::lround(std::lerp(from >> shift & 0xFF, to >> shift & 0xFF, fraction)) << shift;
  }
  return color;
}

std::string format_tinted_color(uint32_t color, double opacity) {
  return fmt::format("#{:06x}", blend_colors(kWhite, color, opacity));
}

}  // namespace

std::string get_label_color(uint32_t label, double opacity) {
  return format_tinted_color(kLabelColors[label % kLabelColors.size()], opacity);
}

std::string get_value_color(double fraction, double opacity) {
  const double position = (std::isnan(fraction) ? 0.5 : std::clamp(fraction, 0.0, 1.0)) * 4;
  const size_t lower_index = std::min<size_t>(static_cast<size_t>(position), 3);
  return format_tinted_color(blend_colors(kValueColors[lower_index], kValueColors[lower_index + 1],
                                          position - static_cast<double>(lower_index)),
                             opacity);
}

}  // namespace dtree
