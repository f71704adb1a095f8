#include "plot/scatter_plot.h"

#include <algorithm>

#include "data/value_format.h"
#include "explain/rule_formatter.h"
#include "plot/axis.h"
#include "plot/decision_regions.h"
#include "plot/palette.h"
#include "plot/svg_writer.h"
#include "plot/text_layout.h"

namespace dtree {
namespace {

constexpr double kPlotTop = 16;
constexpr double kPlotBottom = 416;
constexpr double kPlotWidth = 560;
constexpr double kTextLineHeight = 18;
constexpr size_t kMaxRectangleCount = 4000;
constexpr uint32_t kMaxLegendLabels = 16;
constexpr std::string_view kCurveStroke = R"(stroke="#d55e00" stroke-width="2.5")";
constexpr std::string_view kRegressionLineStroke =
    R"(stroke="#222" stroke-width="1.5" stroke-dasharray="6 4")";

class ScatterPlotWriter {
 public:
  ScatterPlotWriter(const ScatterSample& scatter, TextWriter& out)
      : scatter_(scatter),
        model_(scatter.model()),

        out_(out),
        target_feature_(model_.make_target_feature()),
        fixed_values_(scatter.compute_typical_values()),
        regions_(compute_regions(model_, scatter.x_feature_index(), scatter.y_feature_index(),
                                 fixed_values_)),
        y_axis_(scatter.y_feature_index() ? scatter.get_axis_feature(*scatter.y_feature_index())
                                          : target_feature_,
                compute_y_extent(), kPlotBottom, kPlotTop),
        plot_left_(compute_y_axis_width()),
        x_axis_(scatter.get_axis_feature(scatter.x_feature_index()), scatter.x_extent(), plot_left_,
                plot_left_ + kPlotWidth) {
    for (const Region& region : regions_) color_extent_.include(region.value);
    for (const auto& [hash, point] : scatter.points()) {
      if (std::isfinite(point.target)) color_extent_.include(point.target);
    }
  }

  void write() {
    const std::vector<std::string> caption_lines = wrap_text(format_caption(), kPlotWidth + 160, 4);
    const double caption_top = kPlotBottom + 64;
    write_svg_start(plot_left_ + kPlotWidth + 210,
                    caption_top + kTextLineHeight * static_cast<double>(caption_lines.size()),
                    out_);
    if (scatter_.y_feature_index()) write_regions();
    write_points();
    if (!scatter_.y_feature_index()) write_curves();
    write_axes();
    scatter_.y_feature_index() ? write_color_legend() : write_curve_legend();
    for (double y = caption_top; const std::string& line : caption_lines) {
      write_svg_text(plot_left_, y, line, R"(fill="#555")", out_);
      y += kTextLineHeight;
    }
    out_.write("</svg>\n");
  }

 private:
  // With two classes the curve is a probability, which lies between the labels' axis positions 0
  // and 1.
  double get_plotted_prediction(const Region& region) const {
    const bool is_number =
        !model_.is_classifier() || (model_.labels.size() == 2 && !scatter_.y_feature_index());
    return is_number ? region.value : region.label;
  }

  Extent compute_y_extent() const {
    Extent extent = scatter_.y_extent();
    if (scatter_.y_feature_index()) return extent;
    for (const Region& region : regions_) {
      if (region.x.high < scatter_.x_extent().low || region.x.low > scatter_.x_extent().high)
        continue;
      extent.include(get_plotted_prediction(region));
    }
    return extent;
  }

  double compute_y_axis_width() const {
    double max_width = 0;
    for (const Tick& tick : y_axis_.compute_ticks(false))
      max_width = std::max(max_width, estimate_text_width(tick.text));
    return std::ceil(max_width) + 44;
  }

  std::string get_color(double prediction, double opacity) const {
    if (std::isnan(prediction)) return "#999";
    if (model_.is_classifier()) return get_label_color(static_cast<uint32_t>(prediction), opacity);
    return get_value_color(
        (prediction - color_extent_.low) / (color_extent_.high - color_extent_.low), opacity);
  }

  // Edges snap to a grid, which is made coarser until there are at most kMaxRectangleCount
  // rectangles. They still tile the plot.
  void write_regions() {
    struct Rectangle {
      double left, top, right, bottom;
      double prediction;
    };
    std::vector<Rectangle> rectangles;
    for (int grid_size = 1; grid_size == 1 || rectangles.size() > kMaxRectangleCount;
         grid_size *= 2) {
      const auto snap_to_grid = [&](double pixel, double from) {
        return from + std::round((pixel - from) / grid_size) * grid_size;
      };
      rectangles.clear();
      for (const Region& region : regions_) {
        const Rectangle box{snap_to_grid(x_axis_.to_pixel(region.x.low), plot_left_),
                            snap_to_grid(y_axis_.to_pixel(region.y.high), kPlotTop),
                            snap_to_grid(x_axis_.to_pixel(region.x.high), plot_left_),
                            snap_to_grid(y_axis_.to_pixel(region.y.low), kPlotTop),
                            get_plotted_prediction(region)};
        if (box.left < box.right && box.top < box.bottom) rectangles.push_back(box);
      }
    }
    out_.write("<g stroke=\"#fff\" stroke-width=\"{}\">\n", rectangles.size() < 200 ? 1 : 0);
    for (const Rectangle& box : rectangles) {
      out_.write("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\"/>\n", box.left,
                 box.top, box.right - box.left, box.bottom - box.top,
                 get_color(box.prediction, model_.is_classifier() ? 0.28 : 0.55));
    }
    out_.write("</g>\n");
  }

  void write_points() {
    out_.write("<g stroke=\"#fff\" stroke-width=\"0.6\" fill-opacity=\"{}\">\n",
               scatter_.y_feature_index() ? 1 : 0.6);
    for (const auto& [hash, point] : scatter_.points()) {
      // Points on a categorical axis are jittered, so that they do not hide each other.
      const auto compute_jitter = [&, bits = hash](const Axis& axis, int shift) {
        return axis.feature().is_categorical
                   ? static_cast<double>(bits >> shift & 0xFF) / 512 - 0.25
                   : 0;
      };
      out_.write("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" fill=\"{}\"/>\n",
                 x_axis_.to_pixel(scatter_.compute_x(point.values) + compute_jitter(x_axis_, 0)),
                 y_axis_.to_pixel(scatter_.compute_y(point.values, point.target) +
                                  compute_jitter(y_axis_, 8)),
                 scatter_.points().size() > 600 ? 2.5 : 3.8,
                 scatter_.y_feature_index() ? get_color(point.target, 1) : get_label_color(1));
    }
    out_.write("</g>\n");
  }

  bool has_regression_line() const {
    return !model_.is_classifier() && !x_axis_.feature().is_categorical &&
           std::isfinite(scatter_.evaluate_regression_line(0));
  }

  void write_curves() {
    std::ranges::sort(regions_, {}, [](const Region& region) { return region.x.low; });
    std::string path;
    for (const Region& region : regions_) {
      const double from = std::round(x_axis_.to_pixel(region.x.low));
      const double to = std::round(x_axis_.to_pixel(region.x.high));
      if (from == to) continue;
      path += fmt::format("{}{} {:.1f}H{}", path.empty() ? 'M' : 'L', from,
                          y_axis_.to_pixel(get_plotted_prediction(region)), to);
    }
    out_.write("<path d=\"{}\" fill=\"none\" {}/>\n", path, kCurveStroke);
    if (!has_regression_line()) return;
    // The regression line ends where it leaves the plot area.
    const double left_y = scatter_.evaluate_regression_line(x_axis_.extent().low);
    const double right_y = scatter_.evaluate_regression_line(x_axis_.extent().high);
    const auto format_endpoint = [&](double fraction, double line_y) {
      const double clamped_y = std::clamp(line_y, y_axis_.extent().low, y_axis_.extent().high);
      if (clamped_y != line_y) fraction = (clamped_y - left_y) / (right_y - left_y);
      return fmt::format("{:.1f} {:.1f}", plot_left_ + fraction * kPlotWidth,
                         y_axis_.to_pixel(clamped_y));
    };
    out_.write("<path d=\"M{}L{}\" {}/>\n", format_endpoint(0, left_y), format_endpoint(1, right_y),
               kRegressionLineStroke);
  }

  void write_axes() {
    out_.write("<path d=\"M{} {}H{}V{}H{}Z", plot_left_, kPlotTop, plot_left_ + kPlotWidth,
               kPlotBottom, plot_left_);
    for (const Tick& tick : x_axis_.compute_ticks(true))
      out_.write("M{:.1f} {}v5", x_axis_.to_pixel(tick.position), kPlotBottom);
    for (const Tick& tick : y_axis_.compute_ticks(false))
      out_.write("M{} {:.1f}h-5", plot_left_, y_axis_.to_pixel(tick.position));
    out_.write("\" fill=\"none\" stroke=\"#555\"/>\n");
    for (const Tick& tick : x_axis_.compute_ticks(true)) {
      write_svg_text(x_axis_.to_pixel(tick.position), kPlotBottom + 19, tick.text,
                     R"(text-anchor="middle")", out_);
    }
    for (const Tick& tick : y_axis_.compute_ticks(false)) {
      write_svg_text(plot_left_ - 8, y_axis_.to_pixel(tick.position) + 4, tick.text,
                     R"(text-anchor="end")", out_);
    }
    write_svg_text(plot_left_ + kPlotWidth / 2, kPlotBottom + 40,
                   truncate_to_width(x_axis_.feature().name, 480),
                   R"(text-anchor="middle" font-weight="bold")", out_);
    write_svg_text(-(kPlotTop + kPlotBottom) / 2, 20,
                   truncate_to_width(y_axis_.feature().name, 340),
                   R"x(text-anchor="middle" font-weight="bold" transform="rotate(-90)")x", out_);
  }

  // `marker_attributes` are the SVG attributes of a short, thick line beside the text.
  void write_legend_entry(int entry_index, std::string_view marker_attributes,
                          std::string_view text) {
    const double x = plot_left_ + kPlotWidth + 16;
    const double y = kPlotTop + 12 + entry_index * kTextLineHeight;
    if (!marker_attributes.empty())
      out_.write("<path d=\"M{} {}h18\" {}/>\n", x, y - 4, marker_attributes);
    write_svg_text(x + (marker_attributes.empty() ? 0 : 24), y, truncate_to_width(text, 150),
                   entry_index == 0 && marker_attributes.empty() ? R"(font-weight="bold")" : "",
                   out_);
  }

  void write_color_legend() {
    const auto format_swatch = [&](double prediction) {
      return fmt::format(R"(stroke="{}" stroke-width="12")", get_color(prediction, 1));
    };
    write_legend_entry(0, "", model_.target.name);
    if (!model_.is_classifier()) {
      for (int i = 0; i <= 4; ++i) {
        const double value = std::lerp(color_extent_.high, color_extent_.low, i / 4.0);
        write_legend_entry(i + 1, format_swatch(value), format_rounded(value, 3));
      }
    }
    const uint32_t listed_count = std::min(model_.labels.size(), kMaxLegendLabels);
    for (uint32_t label = 0; label < listed_count; ++label) {
      write_legend_entry(static_cast<int>(label) + 1, format_swatch(label), model_.labels[label]);
    }
    if (listed_count == model_.labels.size()) return;
    write_legend_entry(kMaxLegendLabels + 1, "",
                       fmt::format("and {} more", model_.labels.size() - listed_count));
  }

  void write_curve_legend() {
    write_legend_entry(0, kCurveStroke,
                       fmt::format("the {}{}", model_.is_ensemble() ? "model" : "tree",
                                   model_.labels.size() == 2 ? "'s probability" : ""));
    if (has_regression_line()) write_legend_entry(1, kRegressionLineStroke, "least squares");
  }

  std::string format_caption() const {
    uint64_t drawn_count = 0;
    for (const auto& [hash, point] : scatter_.points()) drawn_count += point.row_count;
    std::string text =
        drawn_count < scatter_.row_count() ? fmt::format("A sample of {} from ", drawn_count) : "";
    text += format_row_count(scatter_.row_count());
    if (scatter_.skipped_row_count() > 0) {
      text += fmt::format("; {} more have no finite value to plot", scatter_.skipped_row_count());
    }
    std::vector<std::string> assignments;
    const std::vector<bool> is_used = model_.find_used_features();
    for (size_t i = 0; i < is_used.size(); ++i) {
      if (!is_used[i] || i == scatter_.x_feature_index() || i == scatter_.y_feature_index())
        continue;
      assignments.push_back(model_.features[i].name + " = " +
                            format_feature_value(model_.features[i], fixed_values_[i]));
    }
    return assignments.empty() ? text + "."
                               : fmt::format("{}. Held at {}.", text, fmt::join(assignments, ", "));
  }

  static std::string format_feature_value(const Feature& feature, FeatureValue value) {
    if (value.is_missing) return "NULL";
    if (!feature.is_categorical) {
      return is_valid_key(feature.type, value.key) ? format_value(feature.type, value.key)
                                                   : "out of range";
    }
    return value.key < 0
               ? "(other)"
               : truncate_to_width(feature.categories[static_cast<uint32_t>(value.key)], 200);
  }

  const ScatterSample& scatter_;
  const Model& model_;

  TextWriter& out_;
  const Feature target_feature_;
  const std::vector<FeatureValue> fixed_values_;
  std::vector<Region> regions_;
  const Axis y_axis_;
  const double plot_left_;
  const Axis x_axis_;
  // This is the range of regression values that the color scale spans.
  Extent color_extent_;
};

}  // namespace

void write_plot(const ScatterSample& scatter, TextWriter& out) {
  ScatterPlotWriter(scatter, out).write();
}

}  // namespace dtree
