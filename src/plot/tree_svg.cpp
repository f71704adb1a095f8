#include <algorithm>
#include <cmath>

#include "plot/node_label.h"
#include "plot/palette.h"
#include "plot/svg_writer.h"
#include "plot/text_layout.h"
#include "plot/tree_layout.h"
#include "plot/tree_pictures.h"

namespace dtree {
namespace {

constexpr double kMargin = 16;
constexpr double kPadding = 8;
constexpr double kNodeLineHeight = 16;
constexpr double kBarHeight = 8;
constexpr double kHorizontalGap = 14;
constexpr double kLevelGap = 44;
constexpr uint32_t kMaxTreeLegendLabels = 16;

class TreeSvgWriter {
 public:
  TreeSvgWriter(const Model& model, const Tree& tree, int64_t max_depth, TextWriter& out)
      : model_(model),
        tree_(tree),
        labeler_(model, tree),
        outline_(build_outline(tree, max_depth)),
        out_(out) {
    std::vector<double> level_heights;
    for (const OutlineNode& outline_node : outline_) {
      out_.add_expected_bytes(300);
      const NodeLabel node_label = labeler_.make_label(outline_node);
      double width = 80;
      for (const std::string& line : node_label.heading)
        width = std::max(width, estimate_text_width(line, true));
      for (const std::string& line : node_label.details)
        width = std::max(width, estimate_text_width(line));
      widths_.push_back(std::ceil(width) + 2 * kPadding);
      heights_.push_back(
          static_cast<double>(node_label.heading.size() + node_label.details.size()) *
              kNodeLineHeight +
          1.5 * kPadding + (model.has_node_probabilities() ? kBarHeight + 4 : 0));
      level_heights.resize(std::max<size_t>(level_heights.size(), outline_node.depth + 1));
      level_heights[outline_node.depth] =
          std::max(level_heights[outline_node.depth], heights_.back());
    }
    centers_ = compute_node_centers(outline_, widths_, kHorizontalGap);
    for (size_t i = 0; i < outline_.size(); ++i) {
      centers_[i] += kMargin;
      image_width_ = std::max(image_width_, centers_[i] + widths_[i] / 2 + kMargin);
    }
    level_tops_.push_back(lay_out_legend());
    for (const double height : level_heights)
      level_tops_.push_back(level_tops_.back() + height + kLevelGap);
  }

  void write() {
    write_svg_start(image_width_, level_tops_.back() - kLevelGap + kMargin, out_);
    for (const auto& [text, color, x, y] : legend_) {
      out_.write("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"5\" fill=\"{}\"/>\n", x + 5, y - 4,
                 color);
      write_svg_text(x + 14, y, text, "", out_);
    }
    for (size_t i = 0; i < outline_.size(); ++i) {
      if (i > 0) write_edge(i);
      write_node(i);
    }
    out_.write("</svg>\n");
  }

 private:
  struct LegendEntry {
    std::string text;
    std::string color = "none";
    double x = 0;
    double y = 0;
  };

  void fill_legend() {
    const uint32_t label_count = model_.has_node_probabilities() ? model_.labels.size() : 0;
    for (uint32_t label = 0; label < std::min(label_count, kMaxTreeLegendLabels); ++label)
      legend_.push_back({truncate_to_width(model_.labels[label], 160), get_label_color(label)});
    if (label_count > kMaxTreeLegendLabels)
      legend_.push_back({fmt::format("and {} more", label_count - kMaxTreeLegendLabels)});
    if (model_.is_ensemble()) {
      legend_.push_back(
          {fmt::format("tree {}, one of {}", &tree_ - model_.trees.data(), model_.trees.size())});
    }
  }

  // Positions the legend entries, and returns the y coordinate below them.
  double lay_out_legend() {
    fill_legend();
    double x = kMargin;
    double y = kMargin + kFontSize;
    for (LegendEntry& entry : legend_) {
      const double width = estimate_text_width(entry.text) + 28;
      if (x > kMargin && x + width > image_width_) {
        x = kMargin;
        y += kNodeLineHeight;
      }
      entry.x = x;
      entry.y = y;
      x += width;
      image_width_ = std::max(image_width_, x);
    }
    return legend_.empty() ? kMargin : y + kMargin;
  }

  void write_edge(size_t i) {
    const OutlineNode& outline_node = outline_[i];
    const double top = level_tops_[outline_node.depth];
    const double sample_fraction = tree_.stats[outline_node.node_index].sample_count /
                                   std::max(1.0, 1.0 * tree_.stats[0].sample_count);
    out_.write(
        "<path d=\"M{:.1f} {:.1f}V{:.1f}H{:.1f}V{:.1f}\" fill=\"none\" stroke=\"#999\" "
        "stroke-width=\"{:.1f}\" stroke-linejoin=\"round\"/>\n",
        centers_[outline_node.parent_outline_index],
        level_tops_[outline_node.depth - 1] + heights_[outline_node.parent_outline_index],
        top - kLevelGap * 0.6, centers_[i], top, 1 + 4 * std::min(sample_fraction, 1.0));
    write_svg_text(
        centers_[i] + (outline_node.is_left ? -7 : 7), top - 8, outline_node.is_left ? "yes" : "no",
        outline_node.is_left ? R"(text-anchor="end" fill="#555")" : R"(fill="#555")", out_);
  }

  void write_node(size_t i) {
    const OutlineNode& outline_node = outline_[i];
    const NodeLabel node_label = labeler_.make_label(outline_node);
    const double left = centers_[i] - widths_[i] / 2;
    double y = level_tops_[outline_node.depth];
    out_.write(
        "<g class=\"node\" text-anchor=\"middle\">\n<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{}\" "
        "height=\"{}\" rx=\"6\" fill=\"{}\" stroke=\"#777\"{}/>\n",
        left, y, widths_[i], heights_[i], node_label.fill,
        outline_node.hidden_leaf_count > 0 ? R"( stroke-dasharray="5 3")" : "");
    y += 2;
    for (const std::string& line : node_label.heading) {
      write_svg_text(centers_[i], y += kNodeLineHeight, line, R"(font-weight="bold")", out_);
    }
    for (const std::string& line : node_label.details) {
      write_svg_text(centers_[i], y += kNodeLineHeight, line, "", out_);
    }
    if (model_.has_node_probabilities()) {
      double x = left + kPadding;
      for (const ClassProbability& entry : tree_.probabilities[outline_node.node_index]) {
        const double width = entry.probability * (widths_[i] - 2 * kPadding);
        out_.write("<path d=\"M{:.1f} {:.1f}h{:.1f}\" stroke=\"{}\" stroke-width=\"{}\"/>\n", x,
                   y + 6 + kBarHeight / 2, width, get_label_color(entry.label), kBarHeight);
        x += width;
      }
    }
    out_.write("</g>\n");
  }

  const Model& model_;
  const Tree& tree_;
  const NodeLabeler labeler_;
  const std::vector<OutlineNode> outline_;
  TextWriter& out_;
  // These three vectors are indexed like outline_.
  std::vector<double> widths_;
  std::vector<double> heights_;
  std::vector<double> centers_;
  std::vector<double> level_tops_;
  std::vector<LegendEntry> legend_;
  double image_width_ = 0;
};

}  // namespace

void write_svg(const RuleFormatter& formatter, const Tree& tree, int64_t max_depth,
               TextWriter& out) {
  TreeSvgWriter(formatter.model(), tree, max_depth, out).write();
}

}  // namespace dtree
