#include "io/binary_merge.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "io/binary_codec.h"
#include "model/merge.h"

namespace dtree {

std::string merge_encoded_forests(std::vector<std::string_view> encoded_forests) {
  std::ranges::sort(encoded_forests);
  std::vector<Model> forests;
  size_t decoded_bytes = 0;
  for (const std::string_view bytes : encoded_forests) {
    check_for_interrupts();
    decoded_bytes += forests.emplace_back(decode_model(bytes)).get_memory_size();
    check_decoded_size(decoded_bytes);
  }
  const Model merged = merge_forest_models(std::move(forests));
  // A single forest keeps its bytes, even if another release would encode it differently.
  return encoded_forests.size() == 1 ? std::string(encoded_forests[0]) : encode_model(merged);
}

}  // namespace dtree
