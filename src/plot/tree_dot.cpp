#include "plot/node_label.h"
#include "plot/tree_pictures.h"

namespace dtree {
namespace {

// Graphviz reads backslash escapes and HTML entities in a quoted label.
void append_line(std::string_view line, std::string& label) {
  for (const char c : line) {
    if (c == '"' || c == '\\') label += '\\';
    label += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (c == '&') label += "amp;";
  }
  label += "\\n";
}

}  // namespace

void write_dot(const RuleFormatter& formatter, const Tree& tree, int64_t max_depth,
               TextWriter& out) {
  const std::vector<OutlineNode> outline = build_outline(tree, max_depth);
  const NodeLabeler labeler(formatter.model(), tree);
  out.write("digraph tree {{\n  ordering=out;\n");
  out.write(
      "  node [shape=box, style=\"filled,rounded\", color=\"#777777\", fontname=Helvetica];\n");
  out.write("  edge [color=\"#777777\", fontname=Helvetica];\n");
  for (const OutlineNode& outline_node : outline) {
    const NodeLabel node_label = labeler.make_label(outline_node);
    std::string label;
    for (const std::string& line : node_label.heading) append_line(line, label);
    for (const std::string& line : node_label.details) append_line(line, label);
    out.write("  {} [label=\"{}\", fillcolor=\"{}\"{}];\n", outline_node.node_index, label,
              node_label.fill,
              outline_node.hidden_leaf_count > 0 ? R"(, style="filled,rounded,dashed")" : "");
    if (outline_node.depth == 0) continue;
    out.write("  {} -> {} [label=\" {}\"];\n",
              outline[outline_node.parent_outline_index].node_index, outline_node.node_index,
              outline_node.is_left ? "yes" : "no");
  }
  out.write("}}\n");
}

}  // namespace dtree
