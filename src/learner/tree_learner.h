// The growth loops that the exact learner and the histogram learner share.
//
// A learner implements two steps. find_best_split searches one leaf, and split_node applies the
// split that the search found. This class decides in which order the leaves are split.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "common/memory.h"

namespace dtree {

// `SplittableNode` holds a leaf and the learner's state for it, such as its histogram and its best
// split. `a < b` must be true if best-first growth splits `b` before `a`. That order must have no
// ties, so that the tree does not depend on the heap's implementation.
template <typename SplittableNode>
class TreeLearner {
 public:
  TreeLearner() = default;
  TreeLearner(const TreeLearner&) = delete;
  TreeLearner& operator=(const TreeLearner&) = delete;
  virtual ~TreeLearner() = default;

 protected:
  using NodeList = TrackedVector<SplittableNode>;

  // The children of a split. `larger` has at least as many rows as `smaller`.
  struct Children {
    SplittableNode larger;
    SplittableNode smaller;
  };

  // Stores the best split of `node` in it. Returns false if the node must stay a leaf.
  virtual bool find_best_split(SplittableNode& node) = 0;
  // Applies the split that find_best_split stored, and partitions the rows of `node`.
  virtual Children split_node(SplittableNode node) = 0;
  // May free memory of a child that enters the best-first queue, which can hold many nodes.
  virtual void release_node_buffers(SplittableNode& /*node*/) const {}

  // Searches `node`, and appends it to `nodes` if it has a split.
  void push_if_splittable(SplittableNode node, NodeList& nodes) {
    if (find_best_split(node)) nodes.push_back(std::move(node));
  }

  // Splits `node`, and appends its splittable children to `nodes`. The smaller child comes last,
  // which keeps the stack of depth-first growth logarithmic in the row count.
  void expand_node(SplittableNode node, NodeList& nodes) {
    Children children = split_node(std::move(node));
    push_if_splittable(std::move(children.larger), nodes);
    push_if_splittable(std::move(children.smaller), nodes);
  }

  // Splits the last node of `stack` until none is left or `max_split_count` splits have been made.
  // Every node in `stack` must have passed find_best_split.
  void grow_depth_first(NodeList& stack, size_t max_split_count = SIZE_MAX) {
    for (size_t i = 0; i < max_split_count && !stack.empty(); ++i)
      expand_node(pop_node(stack), stack);
  }

  // Like grow_depth_first, but always splits the greatest node of the max-heap `heap`.
  void grow_best_first(NodeList& heap, size_t max_split_count) {
    for (size_t i = 0; i < max_split_count && !heap.empty(); ++i) {
      std::pop_heap(heap.begin(), heap.end());
      const auto heap_size = std::ssize(heap) - 1;
      expand_node(pop_node(heap), heap);
      for (auto child = heap.begin() + heap_size; child != heap.end(); ++child) {
        release_node_buffers(*child);
        std::push_heap(heap.begin(), child + 1);
      }
    }
  }

  static SplittableNode pop_node(NodeList& nodes) {
    SplittableNode node = std::move(nodes.back());
    nodes.pop_back();
    return node;
  }
};

}  // namespace dtree
