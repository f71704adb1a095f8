#include "train/objective.h"

#include "common/error.h"
#include "common/math.h"

namespace dtree {
namespace {

// These limit a Newton step, which grows without bound as the hessian approaches zero.
constexpr double kMaxLogitStep = 5;
constexpr double kMaxPoissonStep = 2;

template <typename GetValue>
double compute_weighted_sum(const BinnedDataset& dataset, std::span<const SampleIndex> rows,
                            GetValue get_value) {
  double sum = 0;
  for (const SampleIndex row : rows) sum += dataset.get_weight(row) * get_value(row);
  return sum;
}

double sum_row_weights(const BinnedDataset& dataset, std::span<const SampleIndex> rows) {
  return compute_weighted_sum(dataset, rows, [](SampleIndex /*row*/) { return 1.0; });
}

// Sums differences from one target, so that equal targets give exactly their value.
double compute_mean_target(const BinnedDataset& dataset, std::span<const SampleIndex> rows) {
  const double origin = dataset.targets[dataset.find_max_weight_row(rows)];
  const double sum = compute_weighted_sum(
      dataset, rows, [&](SampleIndex row) { return dataset.targets[row] - origin; });
  return origin + sum / sum_row_weights(dataset, rows);
}

// Returns the logarithm of each class's fraction of the weight. A fold may lack a class, which then
// gets a weight of 0.5.
std::vector<double> compute_log_priors(const BinnedDataset& dataset,
                                       std::span<const SampleIndex> rows) {
  std::vector<double> class_weights(dataset.training_set.class_count, 0);
  for (const SampleIndex row : rows) class_weights[dataset.labels[row]] += dataset.get_weight(row);
  const double total_weight = sum_row_weights(dataset, rows);
  std::vector<double> log_priors(class_weights.size());
  std::ranges::transform(class_weights, log_priors.begin(), [&](double weight) {
    return deterministic_log((weight > 0 ? weight : 0.5) / total_weight);
  });
  return log_priors;
}

// Adds get_pair(row) * get_factor(weight) to sums[sum_indices[row]] for each row in [begin, end).
template <typename GetPair, typename GetFactor>
void accumulate_weighted_pairs(std::span<const double> weights, size_t begin, size_t end,
                               const uint32_t* sum_indices, GradientSums* sums, GetPair get_pair,
                               GetFactor get_factor) {
  if (weights.empty()) {
#pragma GCC unroll 4
    for (size_t row = begin; row < end; ++row) sums[sum_indices[row]].add(get_pair(row));
    return;
  }
  for (size_t row = begin; row < end; ++row)
    sums[sum_indices[row]].add(get_pair(row), get_factor(weights[row]));
}

class SquaredErrorObjective final : public Objective {
 public:
  SquaredErrorObjective(const BinnedDataset& dataset, std::span<const SampleIndex> training_rows)
      : Objective(dataset, Link::kIdentity) {
    const auto [min_target, max_target] = std::ranges::minmax(dataset.targets);
    gradient_scale_ = compute_unit_scale(max_target - min_target);
    base_scores_ = {compute_mean_target(dataset, training_rows)};
  }

  // Residuals are cheap, so they are computed again in double precision.
  void accumulate_gradients(const double* scores, const GradientPair* /*gradients*/, size_t begin,
                            size_t end, const uint32_t* sum_indices,
                            GradientSums* sums) const override {
    accumulate_weighted_pairs(
        dataset_.weights, begin, end, sum_indices, sums,
        [scores, targets = dataset_.targets.data(), scale = gradient_scale_](size_t row) {
          return GradientSums{(scores[row] - targets[row]) * scale, 1};
        },
        [](double weight) { return weight; });
  }

  double convert_newton_step(double newton_step) const override {
    return newton_step / gradient_scale_;
  }

  double compute_loss(const double* scores, std::span<const SampleIndex> rows) const override {
    return compute_weighted_sum(dataset_, rows, [&](SampleIndex row) {
      const double residual = dataset_.targets[row] - scores[row];
      return residual * residual;
    });
  }

 private:
  void compute_unweighted_gradients(const double* scores, size_t begin, size_t end,
                                    GradientPair* gradients) const override {
    const double* targets = dataset_.targets.data();
    for (size_t row = begin; row < end; ++row)
      gradients[row] = {static_cast<float>((scores[row] - targets[row]) * gradient_scale_), 1};
  }

  double gradient_scale_ = 1;
};

// This is the pinball loss. The absolute error is the case quantile = 0.5.
class QuantileObjective final : public Objective {
 public:
  QuantileObjective(const BinnedDataset& dataset, std::span<const SampleIndex> training_rows,
                    double quantile)
      : Objective(dataset, Link::kIdentity), quantile_(quantile) {
    base_scores_ = {compute_weighted_quantile(
        training_rows, [&](SampleIndex row) { return dataset.targets[row]; })};
  }

  bool renews_leaf_values() const override { return true; }

  double renew_leaf_value(const double* scores,
                          std::span<const SampleIndex> leaf_rows) const override {
    return compute_weighted_quantile(
        leaf_rows, [&](SampleIndex row) { return dataset_.targets[row] - scores[row]; });
  }

  double compute_loss(const double* scores, std::span<const SampleIndex> rows) const override {
    return compute_weighted_sum(dataset_, rows, [&](SampleIndex row) {
      const double target = dataset_.targets[row];
      return (target - scores[row]) * (quantile_ - (target < scores[row] ? 1 : 0));
    });
  }

 private:
  void compute_unweighted_gradients(const double* scores, size_t begin, size_t end,
                                    GradientPair* gradients) const override {
    const double* targets = dataset_.targets.data();
    for (size_t row = begin; row < end; ++row) {
      // A score that equals its target gets a gradient of zero.
      const double indicator = scores[row] == targets[row]  ? quantile_
                               : scores[row] > targets[row] ? 1
                                                            : 0;
      gradients[row] = {static_cast<float>(indicator - quantile_), 1};
    }
  }

  // Returns the smallest value at which the cumulative weight reaches quantile_ of the total.
  template <typename GetValue>
  double compute_weighted_quantile(std::span<const SampleIndex> rows, GetValue get_value) const {
    TrackedVector<std::pair<double, double>> weighted_values;
    weighted_values.reserve(rows.size());
    double total_weight = 0;
    for (const SampleIndex row : rows) {
      weighted_values.push_back({get_value(row), dataset_.get_weight(row)});
      total_weight += weighted_values.back().second;
    }
    double remaining_weight = total_weight * quantile_;
    if (dataset_.weights.empty()) {
      const auto rank = static_cast<ptrdiff_t>(std::ceil(remaining_weight));
      const auto position = weighted_values.begin() + std::max<ptrdiff_t>(0, rank - 1);
      std::ranges::nth_element(weighted_values, position);
      return position->first;
    }
    std::ranges::sort(weighted_values);
    for (const auto& [value, weight] : weighted_values) {
      remaining_weight -= weight;
      if (remaining_weight <= 0) return value;
    }
    return weighted_values.back().first;
  }

  const double quantile_;
};

class PoissonObjective final : public Objective {
 public:
  PoissonObjective(const BinnedDataset& dataset, std::span<const SampleIndex> training_rows,
                   std::string_view target_name)
      : Objective(dataset, Link::kLog) {
    const double max_target = std::ranges::max(dataset.targets);
    if (max_target == 0) {
      throw Error(
          ErrorCode::kInvalidArgument,
          R"(loss "poisson" requires a positive value in target column "{}", but all values are 0)",
          target_name)
          .with_hint(
              R"(Set option "loss" to another value, or include rows with a positive target.)");
    }
    // The targets of a fold may all be 0, but the logarithm needs a positive mean.
    const double mean =
        std::max({compute_mean_target(dataset, training_rows), max_target * 1e-12, 1e-290});
    gradient_scale_ = 1 / mean;
    base_scores_ = {deterministic_log(mean)};
  }

  // The gradient and the hessian have the same scale, so it cancels in the step.
  double convert_newton_step(double newton_step) const override {
    return std::clamp(newton_step, -kMaxPoissonStep, kMaxPoissonStep);
  }

  double compute_loss(const double* scores, std::span<const SampleIndex> rows) const override {
    return compute_weighted_sum(dataset_, rows, [&](SampleIndex row) {
      return deterministic_exp(scores[row]) - dataset_.targets[row] * scores[row];
    });
  }

 private:
  void compute_unweighted_gradients(const double* scores, size_t begin, size_t end,
                                    GradientPair* gradients) const override {
    constexpr double kMaxScaledPrediction = 1e20;
    const double* targets = dataset_.targets.data();
    for (size_t row = begin; row < end; ++row) {
      const double prediction =
          std::min(deterministic_exp(scores[row]) * gradient_scale_, kMaxScaledPrediction);
      gradients[row] = {static_cast<float>(prediction - targets[row] * gradient_scale_),
                        static_cast<float>(prediction)};
    }
  }

  double gradient_scale_ = 1;
};

// This is the log loss for two classes. The score is the log-odds of label 1.
class LogisticObjective final : public Objective {
 public:
  LogisticObjective(const BinnedDataset& dataset, std::span<const SampleIndex> training_rows)
      : Objective(dataset, Link::kLogit) {
    const std::vector<double> log_priors = compute_log_priors(dataset, training_rows);
    base_scores_ = {log_priors[1] - log_priors[0]};
  }

  double convert_newton_step(double newton_step) const override {
    return std::clamp(newton_step, -kMaxLogitStep, kMaxLogitStep);
  }

  double compute_loss(const double* scores, std::span<const SampleIndex> rows) const override {
    return compute_weighted_sum(dataset_, rows, [&](SampleIndex row) {
      const double margin = dataset_.labels[row] == 1 ? scores[row] : -scores[row];
      return deterministic_log1p(deterministic_exp(-margin));
    });
  }

 private:
  void compute_unweighted_gradients(const double* scores, size_t begin, size_t end,
                                    GradientPair* gradients) const override {
    compute_logistic_gradients(scores + begin, &dataset_.labels[begin], end - begin,
                               gradients + begin);
  }
};

// This is the log loss with one output per class.
class SoftmaxObjective final : public Objective {
 public:
  SoftmaxObjective(const BinnedDataset& dataset, std::span<const SampleIndex> training_rows)
      : Objective(dataset, Link::kSoftmax) {
    base_scores_ = compute_log_priors(dataset, training_rows);
  }

  double convert_newton_step(double newton_step) const override {
    return std::clamp(newton_step, -kMaxLogitStep, kMaxLogitStep);
  }

  double compute_loss(const double* scores, std::span<const SampleIndex> rows) const override {
    const size_t stride = dataset_.row_count();
    return compute_weighted_sum(dataset_, rows, [&](SampleIndex row) {
      const double label_score = scores[dataset_.labels[row] * stride + row];
      double exp_sum = 0;
      for (size_t output = 0; output < output_count(); ++output)
        exp_sum += deterministic_exp(scores[output * stride + row] - label_score);
      return deterministic_log(exp_sum);
    });
  }

 private:
  void compute_unweighted_gradients(const double* scores, size_t begin, size_t end,
                                    GradientPair* gradients) const override {
    compute_softmax_gradients(scores + begin, &dataset_.labels[begin], end - begin, output_count(),
                              dataset_.row_count(), gradients + begin);
  }
};

}  // namespace

void Objective::compute_gradients(const double* scores, size_t begin, size_t end,
                                  GradientPair* gradients) const {
  compute_unweighted_gradients(scores, begin, end, gradients);
  if (dataset_.weights.empty()) return;
  for (size_t output = 0; output < output_count(); ++output) {
    GradientPair* pairs = gradients + output * dataset_.row_count();
    for (size_t row = begin; row < end; ++row) {
      const float weight = to_float_weight(dataset_.weights[row]);
      pairs[row] = {pairs[row].gradient * weight, pairs[row].hessian * weight};
    }
  }
}

// The gradients include the weights. The factor only undoes the lower bound of to_float_weight.
void Objective::accumulate_gradients(const double* /*scores*/, const GradientPair* gradients,
                                     size_t begin, size_t end, const uint32_t* sum_indices,
                                     GradientSums* sums) const {
  accumulate_weighted_pairs(
      dataset_.weights, begin, end, sum_indices, sums,
      [gradients](size_t row) {
        return GradientSums{gradients[row].gradient, gradients[row].hessian};
      },
      [](double weight) { return std::min(1.0, weight * (1 / kMinFloatWeight)); });
}

std::unique_ptr<const Objective> make_objective(const BinnedDataset& dataset,
                                                std::span<const SampleIndex> training_rows,
                                                const Options& options,
                                                std::string_view target_name) {
  const uint32_t class_count = dataset.training_set.class_count;
  if (class_count == 2) return std::make_unique<LogisticObjective>(dataset, training_rows);
  if (class_count > 0) return std::make_unique<SoftmaxObjective>(dataset, training_rows);
  switch (options.loss) {
    case Loss::kAbsoluteError:
      return std::make_unique<QuantileObjective>(dataset, training_rows, 0.5);
    case Loss::kQuantile:
      return std::make_unique<QuantileObjective>(dataset, training_rows, options.quantile);
    case Loss::kPoisson:
      return std::make_unique<PoissonObjective>(dataset, training_rows, target_name);
    case Loss::kSquaredError: break;
  }
  return std::make_unique<SquaredErrorObjective>(dataset, training_rows);
}

}  // namespace dtree
