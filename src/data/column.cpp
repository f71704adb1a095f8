#include "data/column.h"

#include <cmath>

#include "common/error.h"
#include "common/limits.h"
#include "data/value_format.h"

namespace dtree {

void check_target(std::string_view column_name, double target) {
  if (std::abs(target) > kMaxMagnitude) {
    throw Error(ErrorCode::kOutOfRange, "target column \"{}\" contains {}, which is out of range",
                column_name, format_float(target))
        .with_hint(
            "Targets must be between {} and {}. Filter out such rows, or rescale the column.",
            -kMaxMagnitude, kMaxMagnitude);
  }
}

}  // namespace dtree
