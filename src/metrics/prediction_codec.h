// The encoding in which dtree.evaluate stores a classifier's predictions until its final function.
//
// A 32-bit header holds the predicted label and a flag for the layout. The smaller layout is used:
//   dense:  the probability of every label up to the highest one that the prediction lists;
//   sparse: pairs of label and probability, in label order.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/memory.h"
#include "model/tree.h"

namespace dtree {

class PredictionEncoder {
 public:
  // Stores each label as codes[label]. The result is valid until the next call.
  std::string_view encode(std::span<const ClassProbability> probabilities, uint32_t predicted,
                          std::span<const uint32_t> codes);

 private:
  TrackedVector<char> bytes_;
};

uint32_t decode_predicted_label(std::string_view bytes);

// Sets `probabilities` to the nonzero probabilities of the labels in [begin_label, end_label), in
// order.
void decode_probabilities(std::string_view bytes, uint32_t begin_label, uint32_t end_label,
                          std::vector<ClassProbability>& probabilities);

}  // namespace dtree
