// Decodes PostgreSQL's numeric type from its stored layout.
#pragma once

#include <optional>

#include "data/decimal.h"
#include "pg/compat.h"

namespace dtree::pg {

// The value of a datum of any number type.
struct DecodedNumber {
  Decimal decimal;
  // This is false if low-order digits did not fit in `decimal`.
  bool is_exact = true;
  // For NaN and the infinities this is set, and `decimal` is unused.
  std::optional<double> non_finite_value;
};

DecodedNumber decode_numeric(Datum datum);

}  // namespace dtree::pg
