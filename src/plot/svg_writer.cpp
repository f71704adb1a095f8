#include "plot/svg_writer.h"

#include "plot/text_layout.h"

namespace dtree {

// Control characters, U+FFFE and U+FFFF become spaces, because XML cannot represent most of them.
std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const std::string_view next_bytes = text.substr(i, 3);
    if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else if (c == '&') {
      escaped += "&amp;";
    } else if (next_bytes == "\uFFFE" || next_bytes == "\uFFFF") {
      escaped += ' ';
      i += 2;
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return escaped;
}

void write_svg_start(double width, double height, TextWriter& out) {
  out.write(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
            R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="DejaVu Sans, Helvetica, sans-serif" )"
            R"(font-size="{2}" fill="#222">)"
            "\n"
            R"(<rect width="100%" height="100%" fill="#fff"/>)"
            "\n",
            width, height, kFontSize);
}

void write_svg_text(double x, double y, std::string_view text, std::string_view attributes,
                    TextWriter& out) {
  out.write("<text x=\"{:.1f}\" y=\"{:.1f}\"{}{}>{}</text>\n", x, y, attributes.empty() ? "" : " ",
            attributes, escape_xml(text));
}

}  // namespace dtree
