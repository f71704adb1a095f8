// Colors that people with any common color vision deficiency can distinguish.
#pragma once

#include <cstdint>
#include <string>

namespace dtree {

// `opacity` ranges from 0, which is white, to 1. The colors repeat after 16 labels.
std::string get_label_color(uint32_t label, double opacity = 1);

// The color goes from light to dark as `fraction` goes from 0 to 1.
std::string get_value_color(double fraction, double opacity = 1);

}  // namespace dtree
