#include "io/text_export.h"

#include "explain/outline.h"

namespace dtree {
namespace {

struct TreeSymbols {
  std::string_view branch;
  std::string_view last_branch;
  std::string_view vertical_line;
};
constexpr TreeSymbols kUnicodeSymbols{"├─ ", "└─ ", "│  "};
constexpr TreeSymbols kAsciiSymbols{"|- ", "`- ", "|  "};

}  // namespace

void write_text(const RuleFormatter& formatter, const Tree& tree, int64_t max_depth,
                TextWriter& out) {
  const TreeSymbols& symbols = formatter.is_unicode() ? kUnicodeSymbols : kAsciiSymbols;
  const std::vector<OutlineNode> outline = build_outline(tree, max_depth);
  std::string indent;
  // Item d is the length of `indent` for the children of the most recent node at depth d.
  std::vector<size_t> indent_lengths{0};
  for (const OutlineNode& outline_node : outline) {
    if (outline_node.depth == 0) {
      out.write("all rows {} {}", formatter.get_arrow(), formatter.format_node_prediction(tree, 0));
    } else {
      indent_lengths.resize(outline_node.depth);
      indent.resize(indent_lengths.back());
      const Condition condition = make_branch_condition(
          tree, outline[outline_node.parent_outline_index].node_index, outline_node.is_left);
      out.write("\n{}{}{}", indent, outline_node.is_left ? symbols.branch : symbols.last_branch,
                formatter.format_condition(condition, ListLength::kShortened));
      if (tree.nodes[outline_node.node_index].is_leaf() || outline_node.hidden_leaf_count > 0) {
        out.write(" {} {}", formatter.get_arrow(),
                  formatter.format_node_prediction(tree, outline_node.node_index));
      }
      indent += outline_node.is_left ? symbols.vertical_line : "   ";
      indent_lengths.push_back(indent.size());
    }
    if (outline_node.hidden_leaf_count > 0)
      out.write(" [{} leaves hidden]", outline_node.hidden_leaf_count);
  }
}

}  // namespace dtree
