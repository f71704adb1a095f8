// Writes the SVG elements that all pictures share.
#pragma once

#include <string>
#include <string_view>

#include "common/text_writer.h"

namespace dtree {

std::string escape_xml(std::string_view text);

void write_svg_start(double width, double height, TextWriter& out);
// `text` is escaped, but `attributes` is written as markup.
void write_svg_text(double x, double y, std::string_view text, std::string_view attributes,
                    TextWriter& out);

}  // namespace dtree
