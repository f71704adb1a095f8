#include "train/gradient_boosting.h"

#include <numeric>

namespace dtree {
namespace {

// The trees of an iteration are grown in parallel if the training row count times the output count
// is at least this value.
constexpr size_t kMinParallelOutputRowCount = 3125;

// Returns the policy for one pass that does a few operations for each of `row_count` rows.
ExecutionPolicy get_row_pass_policy(size_t row_count) {
  constexpr size_t kMinParallelPassRowCount = 12'500;
  return parallel_if(row_count >= kMinParallelPassRowCount);
}

// A slot is an index into the per-leaf arrays of gradient sums and of values. Each leaf has two:
// one for its training rows and one for its prediction-only rows. Slot 0 is for the rows of the
// dataset that are in neither list.
uint32_t get_leaf_slot(uint32_t node_index, bool is_prediction_only) {
  return 1 + 2 * node_index + static_cast<uint32_t>(is_prediction_only);
}
size_t count_leaf_slots(const GrowingTree& tree) { return 1 + 2 * tree.node_count(); }

// Returns a number of consecutive rows that fits in the cache, but still amortizes a loop over
// `item_count` nodes or slots. The block size determines the order of floating-point additions,
// so changing it changes the rounding of the leaf values.
size_t get_row_block_size(size_t item_count) { return 8192 + 32 * item_count; }

}  // namespace

Booster::Booster(const TrainingContext& context, TrackedVector<SampleIndex> training_rows,
                 TrackedVector<SampleIndex> prediction_only_rows, bool keeps_trees)
    : context_(context),
      dataset_(context.dataset),
      thread_pool_(context.thread_pool),
      training_rows_(std::move(training_rows)),
      prediction_only_rows_(std::move(prediction_only_rows)),
      keeps_trees_(keeps_trees),
      features_(dataset_, training_rows_, thread_pool_),
      objective_(
          make_objective(dataset_, training_rows_, context.options, context.config.target.name)),
      converter_(features_),
      thread_states_(thread_pool_.get_thread_count()),
      gradients_(objective_->output_count() * dataset_.row_count()) {
  scores_.reserve(gradients_.size());
  for (const double base_score : objective_->base_scores())
    scores_.resize(scores_.size() + dataset_.row_count(), base_score);
}

void Booster::run_iteration() {
  const Random random = Random(context_.options.seed).derive_stream(iteration_++);
  const std::vector<GradientPair> gradient_bounds = compute_gradients();
  if (context_.options.subsample.value_or(1) < 1) sample_training_rows(random);
  const size_t output_count = objective_->output_count();
  const size_t first_tree = trees_.size();
  if (keeps_trees_) trees_.resize(first_tree + output_count);
  const auto fit_output = [&](size_t task) {
    const auto output = static_cast<uint32_t>(task);
    ThreadState& state = get_thread_state();
    fit_tree(state, output, gradient_bounds[output], random.derive_stream(output));
    if (keeps_trees_) trees_[first_tree + output] = build_model_tree(state, output);
  };
  thread_pool_.run(output_count,
                   parallel_if(output_count * training_rows_.size() >= kMinParallelOutputRowCount),
                   fit_output);
  for (const Tree& tree : std::span(trees_).subspan(first_tree))
    size_budget_.add_tree(tree, /*class_count=*/0);
}

// Fills gradients_, and returns the maximum magnitudes for each output.
std::vector<GradientPair> Booster::compute_gradients() {
  const size_t row_count = dataset_.row_count();
  const size_t output_count = objective_->output_count();
  const ExecutionPolicy policy = get_row_pass_policy(gradients_.size());
  const size_t task_count = thread_pool_.get_usable_thread_count(policy);
  std::vector<GradientPair> bounds(task_count * output_count, {0, 0});
  const auto extend_bounds = [&](size_t index, GradientPair other) {
    bounds[index] = {std::max(bounds[index].gradient, other.gradient),
                     std::max(bounds[index].hessian, other.hessian)};
  };
  thread_pool_.run(task_count, policy, [&](size_t task) {
    const size_t task_end = row_count * (task + 1) / task_count;
    for (size_t begin = row_count * task / task_count; begin < task_end;
         begin += kGradientBlockSize) {
      thread_pool_.check_for_interrupts();
      const size_t end = std::min(begin + kGradientBlockSize, task_end);
      objective_->compute_gradients(scores_.data(), begin, end, gradients_.data());
      for (size_t output = 0; output < output_count; ++output) {
        const std::span block(&gradients_[output * row_count + begin], end - begin);
        extend_bounds(task * output_count + output, compute_gradient_bounds(block));
      }
    }
  });
  for (size_t i = output_count; i < bounds.size(); ++i) extend_bounds(i % output_count, bounds[i]);
  bounds.resize(output_count);
  return bounds;
}

// Samples each training row independently, and takes the last one if no other was sampled.
void Booster::sample_training_rows(Random random) {
  const size_t row_count = training_rows_.size();
  sampled_rows_.resize(row_count);
  unsampled_rows_.resize(row_count);
  const double probability = context_.options.subsample.value_or(1);
  size_t sampled_count = 0;
  for (size_t i = 0; i < row_count; ++i) {
    // Writing the row to both lists avoids an unpredictable branch.
    sampled_rows_[sampled_count] = unsampled_rows_[i - sampled_count] = training_rows_[i];
    sampled_count += static_cast<size_t>(random.next_double() < probability ||
                                         (sampled_count == 0 && i + 1 == row_count));
  }
  sampled_rows_.resize(sampled_count);
  unsampled_rows_.resize(row_count - sampled_count);
  unsampled_rows_.insert(unsampled_rows_.end(), prediction_only_rows_.begin(),
                         prediction_only_rows_.end());
}

Booster::ThreadState& Booster::get_thread_state() {
  std::optional<ThreadState>& state = thread_states_[ThreadPool::get_thread_index()];
  if (state) return *state;
  const size_t row_count = training_rows_.size();
  const size_t shard_count =
      objective_->output_count() > 1
          ? 1
          : thread_pool_.get_usable_thread_count(get_row_pass_policy(row_count));
  return state.emplace(features_, context_.make_tree_params(row_count), shard_count, thread_pool_);
}

void Booster::fit_tree(ThreadState& state, uint32_t output, GradientPair gradient_bounds,
                       Random random) {
  const bool is_subsampled = context_.options.subsample.value_or(1) < 1;
  double* scores = &scores_[output * dataset_.row_count()];
  const GradientPair* gradients = &gradients_[output * dataset_.row_count()];
  state.learner.grow_tree(is_subsampled ? sampled_rows_ : training_rows_,
                          is_subsampled ? unsampled_rows_ : prediction_only_rows_, gradients,
                          gradient_bounds, output, random);
  assign_leaf_slots(state);
  state.leaf_values.assign(state.learner.tree().node_count(), 0);
  objective_->renews_leaf_values() ? renew_leaf_values(state, scores)
                                   : compute_leaf_values(state, scores, gradients);
  update_scores(state, scores);
}

// A training row is assigned to the leaf that it reached during growth, and a prediction-only row
// to the leaf to which the final model routes it. The two can differ below a split on a
// target-encoded column; see model_tree_partition.h.
//
// Each leaf's row list is divided into `slice_count` slices. Its rows are spread evenly over the
// dataset, so slice k of every leaf writes to about the same range of `leaf_slots`, which stays in
// the cache.
void Booster::assign_leaf_slots(ThreadState& state) const {
  state.leaf_slots.resize(dataset_.row_count(), 0);
  uint32_t* leaf_slots = state.leaf_slots.data();
  const GrowingTree& tree = state.learner.tree();
  const DataPartition& partition = state.learner.partition();
  const ModelTreePartition& model_partition = state.learner.model_tree_partition();
  const size_t row_count = training_rows_.size();
  const size_t slice_count =
      1 + row_count / partition.shard_count() / get_row_block_size(tree.node_count());
  thread_pool_.run(partition.shard_count(), get_row_pass_policy(row_count), [&](size_t shard) {
    for (size_t slice = 0; slice < slice_count; ++slice) {
      const auto assign_slot = [&](std::span<const SampleIndex> rows, uint32_t slot) {
        for (const SampleIndex row : get_row_slice(rows, slice, slice_count))
          leaf_slots[row] = slot;
      };
      for (uint32_t i = 0; i < tree.node_count(); ++i) {
        if (tree[i].is_leaf())
          assign_slot(partition.get_training_rows(i, shard), get_leaf_slot(i, false));
      }
      for (uint32_t i = 0; i < model_partition.nodes().size(); ++i) {
        if (!model_partition.nodes()[i].is_leaf()) continue;
        assign_slot(model_partition.get_partition().get_prediction_only_rows(i, shard),
                    get_leaf_slot(model_partition.nodes()[i].grown_index, true));
      }
    }
  });
}

// Sums each leaf's gradients in double precision. The blocks of rows do not depend on the number of
// threads, so neither does the order of the additions.
void Booster::compute_leaf_values(ThreadState& state, const double* scores,
                                  const GradientPair* gradients) const {
  const GrowingTree& tree = state.learner.tree();
  const size_t slot_count = count_leaf_slots(tree);
  const size_t block_size = get_row_block_size(slot_count);
  const size_t block_count = dataset_.row_count() / block_size + 1;
  TrackedVector<GradientSums> block_sums(block_count * slot_count, GradientSums());
  thread_pool_.run(block_count, get_row_pass_policy(training_rows_.size()), [&](size_t block) {
    objective_->accumulate_gradients(scores, gradients, block * block_size,
                                     std::min((block + 1) * block_size, dataset_.row_count()),
                                     state.leaf_slots.data(), &block_sums[block * slot_count]);
  });
  for (uint32_t i = 0; i < tree.node_count(); ++i) {
    if (!tree[i].is_leaf()) continue;
    GradientSums sums;
    for (size_t block = 0; block < block_count; ++block)
      sums.add(block_sums[block * slot_count + get_leaf_slot(i, false)]);
    const double newton_step = state.learner.compute_leaf_value(tree[i], sums);
    state.leaf_values[i] =
        context_.options.learning_rate.value_or(1) * objective_->convert_newton_step(newton_step);
  }
}

// For a loss without a Newton step, computes each leaf value from the leaf's rows.
void Booster::renew_leaf_values(ThreadState& state, const double* scores) const {
  const GrowingTree& tree = state.learner.tree();
  const DataPartition& partition = state.learner.partition();
  thread_pool_.run(tree.node_count(), get_row_pass_policy(training_rows_.size()), [&](size_t i) {
    if (!tree[i].is_leaf()) return;
    TrackedVector<SampleIndex> rows;
    rows.reserve(partition.count_training_rows(i));
    partition.for_each_training_row(i, [&](SampleIndex row) { rows.push_back(row); });
    state.leaf_values[i] =
        context_.options.learning_rate.value_or(1) * objective_->renew_leaf_value(scores, rows);
  });
  enforce_monotone_constraints(tree, state.leaf_values);
}

// The learner's bounds apply to Newton steps, not to renewed leaf values. This gives each split
// node the midpoint of its children's values, and then clamps the values from the root down.
void Booster::enforce_monotone_constraints(const GrowingTree& tree,
                                           std::span<double> node_values) const {
  for (size_t i = tree.node_count(); i-- > 0;) {
    const TreeNode& node = tree[i];
    if (!node.is_leaf())
      node_values[i] = std::midpoint(node_values[node.left_child], node_values[node.right_child()]);
  }
  std::vector<LeafValueBounds> bounds(tree.node_count());
  for (size_t i = 0; i < tree.node_count(); ++i) {
    const TreeNode& node = tree[i];
    node_values[i] = std::clamp(node_values[i], bounds[i].lower, bounds[i].upper);
    if (node.is_leaf()) continue;
    bounds[node.left_child] = bounds[node.right_child()] = bounds[i];
    set_children_bounds(features_.get_column(node.split.column_index).monotone_direction,
                        node_values[i], bounds[node.left_child], bounds[node.right_child()]);
  }
}

void Booster::update_scores(const ThreadState& state, double* scores) const {
  TrackedVector<double> slot_values(count_leaf_slots(state.learner.tree()), 0);
  for (uint32_t i = 0; i < state.leaf_values.size(); ++i)
    slot_values[get_leaf_slot(i, false)] = slot_values[get_leaf_slot(i, true)] =
        state.leaf_values[i];
  const size_t shard_count = state.learner.partition().shard_count();
  const size_t row_count = dataset_.row_count();
  thread_pool_.run(shard_count, get_row_pass_policy(row_count), [&](size_t shard) {
    const size_t end = row_count * (shard + 1) / shard_count;
#pragma GCC unroll 4
    for (size_t row = row_count * shard / shard_count; row < end; ++row)
      scores[row] += slot_values[state.leaf_slots[row]];
  });
}

Tree Booster::build_model_tree(ThreadState& state, uint32_t output) {
  const ModelTreePartition& model_partition = state.learner.model_tree_partition();
  const DataPartition& partition = model_partition.get_partition();
  Tree tree = converter_.build_tree(model_partition, state.partition_node_indices);
  tree.output_index = output;
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    if (!tree.nodes[i].is_leaf()) continue;
    const uint32_t model_node_index = state.partition_node_indices[i];
    NodeStats& stats = tree.stats[i];
    stats.sample_count = static_cast<uint32_t>(partition.count_training_rows(model_node_index));
    stats.value = state.leaf_values[model_partition.nodes()[model_node_index].grown_index];
    double weight = dataset_.weights.empty() ? stats.sample_count : 0;
    if (!dataset_.weights.empty()) {
      partition.for_each_training_row(model_node_index,
                                      [&](SampleIndex row) { weight += dataset_.weights[row]; });
    }
    stats.weight = weight;
  }
  return tree;
}

TrainingResult Booster::take_result(size_t iteration_count) && {
  const size_t output_count = objective_->output_count();
  if (keeps_trees_) trees_.resize(iteration_count * output_count);
  TrainingResult result{objective_->link(), objective_->base_scores(), std::move(trees_),
                        /*oob_metrics=*/"", /*test_scores=*/{}};
  for (const SampleIndex row : context_.test_rows) {
    for (size_t output = 0; output < output_count; ++output)
      result.test_scores.push_back(scores_[output * dataset_.row_count() + row]);
  }
  return result;
}

}  // namespace dtree
