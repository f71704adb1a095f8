#include "plot/tree_layout.h"

#include <algorithm>
#include <cmath>

namespace dtree {
namespace {

// The left and right extent of a subtree at each level, relative to its root.
struct Contour {
  struct Level {
    double left;
    double right;
  };

  // The deepest level comes first, so that adding a parent is an append.
  std::vector<Level> levels;
  // This offset applies to all levels, so that moving a subtree takes constant time.
  double shift = 0;
  size_t root_outline_index = 0;

  Level& get_level(size_t level) { return levels[levels.size() - 1 - level]; }
};

double compute_min_distance(Contour& left, Contour& right) {
  double distance = 0;
  for (size_t level = 0; level < std::min(left.levels.size(), right.levels.size()); ++level) {
    distance = std::max(distance, left.get_level(level).right + left.shift -
                                      (right.get_level(level).left + right.shift));
  }
  return distance;
}

Contour merge_contours(Contour a, Contour b) {
  if (a.levels.size() < b.levels.size()) std::swap(a, b);
  for (size_t level = 0; level < b.levels.size(); ++level) {
    Contour::Level& merged = a.get_level(level);
    merged.left = std::min(merged.left, b.get_level(level).left + b.shift - a.shift);
    merged.right = std::max(merged.right, b.get_level(level).right + b.shift - a.shift);
  }
  return a;
}

}  // namespace

std::vector<double> compute_node_centers(std::span<const OutlineNode> outline,
                                         std::span<const double> widths, double gap) {
  // Until the last loop, each center is relative to the parent's center.
  std::vector<double> centers(outline.size());
  // In reverse preorder, the contours of a node's left and right subtrees are on top of the stack.
  std::vector<Contour> stack;
  for (size_t i = outline.size(); i-- > 0;) {
    if (i + 1 < outline.size() && outline[i + 1].depth > outline[i].depth) {
      Contour left = std::move(stack.back());
      stack.pop_back();
      Contour& right = stack.back();
      const double half_distance = (compute_min_distance(left, right) + gap) / 2;
      left.shift += centers[left.root_outline_index] = -half_distance;
      right.shift += centers[right.root_outline_index] = half_distance;
      right = merge_contours(std::move(left), std::move(right));
    } else {
      stack.emplace_back();
    }
    Contour& contour = stack.back();
    contour.levels.push_back({-widths[i] / 2 - contour.shift, widths[i] / 2 - contour.shift});
    contour.root_outline_index = i;
  }
  const Contour& root_contour = stack.back();
  centers[0] =
      -(std::ranges::min(root_contour.levels, {}, &Contour::Level::left).left + root_contour.shift);
  for (size_t i = 1; i < outline.size(); ++i)
    centers[i] += centers[outline[i].parent_outline_index];
  return centers;
}

}  // namespace dtree
