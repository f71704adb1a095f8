// The JSON results of dtree.info and dtree.predict_proba.
#pragma once

#include <string>

#include "model/model.h"

namespace dtree {

std::string format_info_json(const Model& model);

// Returns an object with a member for every label, including those with probability 0.
std::string format_probabilities_json(const Model& model,
                                      std::span<const ClassProbability> probabilities);

}  // namespace dtree
