// The impurity criteria for classification.
#pragma once

#include <span>

#include "model/model.h"

namespace dtree {

// Returns the Gini impurity, or the entropy in bits, of a node with the given weight per class.
double compute_class_impurity(Criterion criterion, std::span<const double> class_weights);

}  // namespace dtree
