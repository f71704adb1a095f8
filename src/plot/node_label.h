// The text and color with which to_svg and to_dot show a node. A node label is meant in Graphviz's
// sense, and is not a class label.
#pragma once

#include <string>
#include <vector>

#include "explain/outline.h"
#include "explain/rule_formatter.h"

namespace dtree {

struct NodeLabel {
  // The heading is the condition of a split's left branch. For a leaf, or a split whose children
  // are hidden, it is the prediction. Each string is one line.
  std::vector<std::string> heading;
  std::vector<std::string> details;
  std::string fill;
};

class NodeLabeler {
 public:
  NodeLabeler(const Model& model, const Tree& tree);

  NodeLabel make_label(const OutlineNode& outline_node) const;

 private:
  std::string format_heading(const OutlineNode& outline_node) const;
  void add_class_distribution(NodeIndex node, std::vector<std::string>& lines) const;

  const Model& model_;
  const Tree& tree_;
  const RuleFormatter formatter_;
  double min_value_;
  double max_value_;
};

}  // namespace dtree
