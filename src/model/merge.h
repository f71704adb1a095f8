// Merges random forests that were trained separately into one forest.
#pragma once

#include <vector>

#include "model/model.h"

namespace dtree {

// Returns a forest with the trees of all `forests`, which must not be empty and must have split
// statistics. Each forest is weighted by its fraction of the total training rows. Throws if a model
// is not a forest, or if the models differ in their target, features or decision threshold.
Model merge_forest_models(std::vector<Model> forests);

}  // namespace dtree
