#include "learner/exact/learner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <memory>

#include "learner/exact/partition.h"
#include "learner/exact/split_finder.h"
#include "learner/exact/tree_builder.h"
#include "learner/tree_learner.h"

namespace dtree::exact {
namespace {

// A gain that equals min_impurity_decrease must pass, regardless of its rounding error.
constexpr double kMinGainTolerance = 1 - 1e-10;
// This is below kMinParallelValueCount because a tree reads each value once per level.
constexpr size_t kMinParallelTreeValueCount = 25'000;
// A subtree becomes one thread's task once it has at most 1 / (this * thread count) of the rows.
constexpr size_t kMinSubtreesPerThread = 4;

// A leaf of the growing tree, with the state that is needed to split it.
struct SplittableNode {
  TreeNode* tree_node = nullptr;
  int depth = 0;
  std::shared_ptr<const TargetQuantizer> quantizer;  // Null if the node must stay a leaf.
  Histogram histogram;
  std::shared_ptr<PresortedRows> presorted_rows;
  BestSplit best;  // best.split is not valid until the node has been searched.

  size_t row_count() const { return tree_node->range.size(); }

  // Best-first growth splits the node with the highest gain, and among equal gains the leftmost.
  bool operator<(const SplittableNode& other) const {
    return std::pair(best.dequantized_gain, other.tree_node->range.begin) <
           std::pair(other.best.dequantized_gain, tree_node->range.begin);
  }
};

class ExactTreeLearner final : public TreeLearner<SplittableNode> {
 public:
  ExactTreeLearner(const TrainingSet& set, const ExactBinnedDataset& dataset,
                   TrackedVector<RowIndex> row_indices, const Options& options,
                   ThreadPool& thread_pool)
      : set_(set),
        dataset_(dataset),
        options_(options),
        thread_pool_(thread_pool),
        partition_(set, std::move(row_indices), thread_pool),
        split_finder_(set, dataset, options, thread_pool),
        node_arenas_(thread_pool.get_thread_count()),
        root_(allocate_node({0, partition_.size()})) {
    if (options.min_impurity_decrease > 0) {
      min_gain_ = options.min_impurity_decrease *
                  compute_total_weight(set, partition_.get_row_indices(root_->range)) *
                  kMinGainTolerance;
    }
  }

  // Sets the minimum leaf size, and removes the splits that violate it along with their subtrees.
  // A larger minimum only removes candidates, so a split that it allows is still the best one.
  void raise_min_leaf_rows(int64_t min_leaf_rows) {
    min_leaf_rows_ = min_leaf_rows;
    min_split_rows_ = std::max(2 * min_leaf_rows,
                               resolve_row_count(options_.min_samples_split, partition_.size()));
    // The surviving nodes move to new arenas, so that the others are freed on return.
    const auto old_arenas =
        std::exchange(node_arenas_, std::vector<NodeArena>(node_arenas_.size()));
    for (std::vector<TreeNode**> stack{&root_}; !stack.empty();) {
      poll_interrupts(node_arenas_[ThreadPool::get_thread_index()].size() + 1);
      TreeNode*& node = *stack.back();
      stack.pop_back();
      TreeNode& old_node = *std::exchange(node, allocate_node(node->range));
      if (old_node.left == nullptr ||
          std::min(old_node.left->range.size(), old_node.right->range.size()) < min_leaf_rows) {
        continue;
      }
      *node = std::move(old_node);
      stack.insert(stack.end(), {&node->left, &node->right});
    }
  }

  // Continues from the current leaves.
  Tree grow_tree() {
    if (options_.max_leaf_nodes) {
      NodeList heap;
      push_if_splittable(make_node(root_, nullptr), heap);
      grow_best_first(heap, *options_.max_leaf_nodes - 1);
    } else {
      grow_in_parallel(collect_leaves());
    }
    return build_tree(set_, partition_, *root_, options_.criterion, thread_pool_);
  }

 private:
  using NodeArena = std::deque<TreeNode, BlockAllocator<TreeNode>>;

  bool find_best_split(SplittableNode& node) override {
    if (node.quantizer) {
      const RowRange range = node.tree_node->range;
      const std::span<const RowIndex> row_indices = get_row_indices(node);
      if (!should_use_histogram(node)) {
        node.histogram = {};
        if (!node.presorted_rows && range.size() <= PresortedRows::kMaxRowCount) {
          node.presorted_rows = split_finder_.presort_rows(range, row_indices);
        }
      } else if (node.histogram.empty()) {
        node.histogram = Histogram(dataset_, *node.quantizer, row_indices, thread_pool_);
      }
      node.best = split_finder_.find_best_split(row_indices, min_leaf_rows_, *node.quantizer,
                                                node.histogram, {node.presorted_rows.get(), range});
      if (node.best.split.is_valid() && node.best.dequantized_gain >= min_gain_) return true;
    }
    thread_pool_.progress().advance(node.row_count());
    return false;
  }

  Children split_node(SplittableNode parent) override {
    thread_pool_.check_for_interrupts();
    TreeNode& tree_node = *parent.tree_node;
    const RowRange range = tree_node.range;
    const PartitionResult result = partition_.partition_rows(range, parent.best.split);
    record_split(parent.best.split, result, tree_node);
    tree_node.left = allocate_node({range.begin, range.begin + result.left_row_count});
    tree_node.right = allocate_node({range.begin + result.left_row_count, range.end});

    const bool is_left_larger = 2 * size_t{result.left_row_count} > range.size();
    Children children{make_node(is_left_larger ? tree_node.left : tree_node.right, &parent),
                      make_node(is_left_larger ? tree_node.right : tree_node.left, &parent)};
    auto& [larger, smaller] = children;
    if (parent.presorted_rows && (smaller.quantizer || larger.quantizer)) {
      parent.presorted_rows->partition_items(range,
                                             partition_.get_row_indices(tree_node.left->range));
      smaller.presorted_rows = larger.presorted_rows = parent.presorted_rows;
    }

    // Only the smaller child's rows are read. The larger child's histogram is the difference.
    if (!parent.histogram.empty() && larger.quantizer == parent.quantizer &&
        should_use_histogram(larger)) {
      Histogram sibling(dataset_, *parent.quantizer, get_row_indices(smaller), thread_pool_);
      parent.histogram.subtract(sibling);
      larger.histogram = std::move(parent.histogram);
      if (smaller.quantizer == parent.quantizer) smaller.histogram = std::move(sibling);
    }
    parent.histogram = {};  // This frees the memory before the children are searched.
    return children;
  }

  // Limits the total memory of queued nodes to one byte per feature value. Dropping the presorted
  // rows also ensures that two threads never share them.
  void release_node_buffers(SplittableNode& node) const override {
    node.presorted_rows = nullptr;
    if (node.histogram.get_memory_size() > node.row_count() * set_.features.size()) {
      node.histogram = {};
    }
  }

  std::span<const RowIndex> get_row_indices(const SplittableNode& node) const {
    return partition_.get_row_indices(node.tree_node->range);
  }

  // Returns true if searching `node` with a histogram costs no more than sorting its rows.
  bool should_use_histogram(const SplittableNode& node) const {
    if (!node.quantizer || node.presorted_rows || dataset_.columns().empty()) return false;
    // These are measured costs per value, relative to that of one int64 of a histogram.
    constexpr double kSortCost = 4;
    constexpr double kScanCost = 0.7;
    // One sort serves this many levels. Best-first growth drops the presorted rows of queued nodes.
    const int level_count =
        options_.max_leaf_nodes
            ? 1
            : std::min(options_.max_depth - node.depth,
                       static_cast<int>(std::bit_width(node.row_count() / min_split_rows_)));
    // Presorting helps only numeric features, and only if PresortedSplitter can estimate gains.
    const bool is_presorted =
        node.row_count() <= PresortedRows::kMaxRowCount && node.quantizer->is_unweighted_scalar();
    const auto presorted_column_count =
        static_cast<double>(is_presorted ? dataset_.numeric_column_count() : 0);
    const double other_column_count =
        static_cast<double>(dataset_.columns().size()) - presorted_column_count;
    const double cost_per_row = other_column_count * (kSortCost + kScanCost) +
                                presorted_column_count * (kSortCost / level_count + kScanCost);
    return static_cast<double>(node.row_count()) * cost_per_row >=
           static_cast<double>(dataset_.total_bin_count() * node.quantizer->sum_count());
  }

  TreeNode* allocate_node(RowRange range) {
    TreeNode& node = node_arenas_[ThreadPool::get_thread_index()].emplace_back();
    node.range = range;
    return &node;
  }

  // `parent` is null for the root.
  SplittableNode make_node(TreeNode* tree_node, const SplittableNode* parent) const {
    SplittableNode node;
    node.tree_node = tree_node;
    node.depth = parent != nullptr ? parent->depth + 1 : 0;
    if (node.depth < options_.max_depth &&
        std::cmp_greater_equal(node.row_count(), min_split_rows_)) {
      node.quantizer = TargetQuantizer::create_for_rows(
          set_, get_row_indices(node), parent != nullptr ? parent->quantizer : nullptr);
    }
    return node;
  }

  // Returns the leaves that may be split, without searching them. It walks down from the root,
  // because a node's quantizer depends on its parent's.
  NodeList collect_leaves() {
    NodeList leaves;
    NodeList stack;
    for (stack.push_back(make_node(root_, nullptr)); !stack.empty();) {
      thread_pool_.check_for_interrupts();
      SplittableNode node = pop_node(stack);
      if (node.tree_node->left != nullptr) {
        stack.push_back(make_node(node.tree_node->left, &node));
        stack.push_back(make_node(node.tree_node->right, &node));
      } else if (node.quantizer) {
        leaves.push_back(std::move(node));
      } else {
        thread_pool_.progress().advance(node.row_count());
      }
    }
    return leaves;
  }

  // Searches a node from collect_leaves(), or expands a node that has been searched.
  void search_or_expand_node(SplittableNode node, NodeList& nodes) {
    if (node.best.split.is_valid()) return expand_node(std::move(node), nodes);
    partition_.sort_row_indices(node.tree_node->range);
    push_if_splittable(std::move(node), nodes);
  }

  void record_split(SplitInfo& split, const PartitionResult& result, TreeNode& node) const {
    const UsedFeature& feature = set_.features[split.id.feature_index];
    node.split.feature = feature.model_feature_index;
    // If no row of the node is missing, missing values go to the larger child.
    node.split.missing_left =
        split.has_missing ? split.id.missing_left : 2 * result.left_row_count > node.range.size();
    node.split.is_categorical = feature.is_categorical();
    if (feature.is_categorical()) {
      node.left_categories = std::move(split.left_groups);
      std::ranges::sort(node.left_categories);
      return;
    }
    const Threshold threshold =
        result.has_right_key
            ? compute_midpoint(feature.type, result.max_left_key, result.min_right_key)
            : kInfiniteThreshold;
    node.split.operand = threshold.key;
    node.split.adds_half = threshold.adds_half;
  }

  // Grows depth-first. All threads work on one large node at a time, and then each thread takes
  // whole subtrees, the largest first.
  void grow_in_parallel(NodeList stack) {
    const size_t row_count = partition_.size();
    const ExecutionPolicy policy =
        parallel_if(row_count * set_.features.size() >= kMinParallelTreeValueCount);
    const size_t thread_count = thread_pool_.get_usable_thread_count(policy);
    NodeList subtrees;
    while (!stack.empty()) {
      if (thread_count == 1 ||
          stack.back().row_count() * thread_count * kMinSubtreesPerThread > row_count) {
        search_or_expand_node(pop_node(stack), stack);
      } else {
        subtrees.push_back(pop_node(stack));
        release_node_buffers(subtrees.back());
      }
    }
    std::ranges::sort(subtrees, std::greater(), &SplittableNode::row_count);
    thread_pool_.run(subtrees.size(), policy, [&](size_t i) {
      NodeList local_stack;
      search_or_expand_node(std::move(subtrees[i]), local_stack);
      grow_depth_first(local_stack);
    });
  }

  const TrainingSet& set_;
  const ExactBinnedDataset& dataset_;
  const Options& options_;
  ThreadPool& thread_pool_;
  int64_t min_leaf_rows_ = 1;
  int64_t min_split_rows_ = 2;
  double min_gain_ = 0;  // In the units of BestSplit::dequantized_gain.
  DataPartition partition_;
  SplitFinder split_finder_;
  std::vector<NodeArena> node_arenas_;  // One per thread.
  TreeNode* root_;
};

}  // namespace

Tree grow_tree(const TrainingSet& set, const ExactBinnedDataset& dataset,
               TrackedVector<RowIndex> row_indices, const Options& options,
               ThreadPool& thread_pool) {
  const int64_t min_leaf_rows = resolve_row_count(options.min_samples_leaf, row_indices.size());
  ExactTreeLearner learner(set, dataset, std::move(row_indices), options, thread_pool);
  learner.raise_min_leaf_rows(min_leaf_rows);
  return learner.grow_tree();
}

void grow_trees(const TrainingSet& set, const ExactBinnedDataset& dataset,
                TrackedVector<RowIndex> row_indices, const Options& options,
                const std::set<int64_t>& leaf_sizes, ThreadPool& thread_pool,
                const std::function<void(int64_t, const Tree&)>& consume_tree) {
  std::optional<ExactTreeLearner> learner(std::in_place, set, dataset, std::move(row_indices),
                                          options, thread_pool);
  learner->raise_min_leaf_rows(*leaf_sizes.begin());
  for (const int64_t leaf_size : leaf_sizes) {
    const Tree tree = learner->grow_tree();
    // The learner frees its nodes first, because `consume_tree` may need the memory.
    const auto next_size = leaf_sizes.upper_bound(leaf_size);
    next_size == leaf_sizes.end() ? learner.reset() : learner->raise_min_leaf_rows(*next_size);
    consume_tree(leaf_size, tree);
  }
}

double compute_root_impurity(const TrainingSet& set, Criterion criterion, ThreadPool& thread_pool) {
  const DataPartition partition(set, set.list_all_rows(), thread_pool);
  TreeNode root;
  root.range = {0, partition.size()};
  return build_tree(set, partition, root, criterion, thread_pool).stats[0].impurity;
}

}  // namespace dtree::exact
