// Writes an SVG scatter plot of rows on top of the model's predictions.
#pragma once

#include "common/text_writer.h"
#include "plot/scatter_sample.h"

namespace dtree {

// `scatter` must have at least one point.
void write_plot(const ScatterSample& scatter, TextWriter& out);

}  // namespace dtree
