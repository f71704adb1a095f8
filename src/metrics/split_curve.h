// Computes the impurity and gain of every candidate threshold of one ordered feature.
#pragma once

#include <cstdint>
#include <functional>

#include "data/key.h"
#include "metrics/contingency_table.h"

namespace dtree {

struct SplitCurvePoint {
  Threshold threshold;
  uint64_t left_row_count;
  uint64_t right_row_count;
  // This is the weighted mean of the children's impurities.
  double impurity;
  double gain;
};

// Calls `emit` for each threshold in ascending order. The values of `table` are keys of `type`, or
// empty for missing values. Under squared error its labels are the keys of doubles. Missing values
// go to the side that gives the larger gain.
void compute_split_curve(const ContingencyTable& table, ColumnType type, Criterion criterion,
                         const std::function<void(const SplitCurvePoint&)>& emit);

}  // namespace dtree
