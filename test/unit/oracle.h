// Finds the best split by brute force. It shares no code with the learners.
#pragma once

#include <vector>

#include "table.h"

namespace dtree::test {

using RowIndices = std::vector<size_t>;

class Oracle {
 public:
  Oracle(const Table& table, Criterion criterion, size_t min_leaf_rows)
      : table_(table), criterion_(criterion), min_leaf_rows_(min_leaf_rows) {}

  double compute_impurity(const RowIndices& rows) const;
  double compute_mean(const RowIndices& rows) const;
  double compute_gain(const RowIndices& rows, const RowIndices& left_rows) const {
    return compute_split_gain(sum_rows(rows), sum_rows(left_rows));
  }
  // Returns the maximum impurity decrease over all thresholds and category subsets, with missing
  // values on either side, or a negative value if no split is allowed.
  double compute_best_gain(const RowIndices& rows) const;

 private:
  struct RowSums {
    size_t row_count = 0;
    long double weight = 0;
    long double target_sum = 0;
    long double square_sum = 0;
    std::vector<long double> class_weights = std::vector<long double>(8);

    RowSums& add(const RowSums& other, int sign = 1);
  };

  RowSums sum_rows(const RowIndices& rows) const;
  double compute_sums_impurity(const RowSums& sums) const;
  double compute_split_gain(const RowSums& total, const RowSums& left) const;

  const Table& table_;
  Criterion criterion_;
  size_t min_leaf_rows_;
};

}  // namespace dtree::test
