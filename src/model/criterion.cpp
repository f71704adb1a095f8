#include "model/criterion.h"

#include <numbers>
#include <numeric>

#include "common/math.h"

namespace dtree {

double compute_class_impurity(Criterion criterion, std::span<const double> class_weights) {
  const double total_weight = std::accumulate(class_weights.begin(), class_weights.end(), 0.0);
  double impurity = 0;
  for (const double weight : class_weights) {
    const double probability = weight / total_weight;
    if (probability < 1e-300 || probability == 1) continue;
    impurity += probability * (criterion == Criterion::kGini
                                   ? (total_weight - weight) / total_weight
                                   : -deterministic_log(probability) / std::numbers::ln2);
  }
  return impurity;
}

}  // namespace dtree
