// The metrics by which validation scores a model.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace dtree {

// The numbers are part of the stored format.
enum class Metric : uint8_t {
  kAccuracy = 0,
  kBalancedAccuracy = 1,
  kLogLoss = 2,
  kRocAuc = 3,
  kBrier = 4,
  kMse = 5,
  kRmse = 6,
  kMae = 7,
  kR2 = 8,
};

constexpr std::string_view get_name(Metric metric) {
  constexpr auto kNames = std::to_array({"accuracy", "balanced_accuracy", "log_loss", "roc_auc",
                                         "brier", "mse", "rmse", "mae", "r2"});
  return kNames.at(static_cast<size_t>(metric));
}

constexpr bool is_higher_better(Metric metric) {
  return metric == Metric::kAccuracy || metric == Metric::kBalancedAccuracy ||
         metric == Metric::kRocAuc || metric == Metric::kR2;
}

// Returns a value for which lower is better under every metric.
constexpr double convert_score_to_error(Metric metric, double score) {
  return is_higher_better(metric) ? 1 - score : score;
}

}  // namespace dtree
