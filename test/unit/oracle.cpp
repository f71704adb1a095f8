#include "oracle.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace dtree::test {

Oracle::RowSums& Oracle::RowSums::add(const RowSums& other, int sign) {
  row_count += sign * other.row_count;
  weight += sign * other.weight;
  target_sum += sign * other.target_sum;
  square_sum += sign * other.square_sum;
  for (size_t k = 0; k < class_weights.size(); ++k)
    class_weights[k] += sign * other.class_weights[k];
  return *this;
}

Oracle::RowSums Oracle::sum_rows(const RowIndices& rows) const {
  RowSums total;
  for (const size_t row : rows) {
    const long double weight = table_.get_weight(row);
    const double y = table_.target[row];
    ++total.row_count;
    total.weight += weight;
    total.target_sum += weight * y;
    total.square_sum += weight * y * y;
    if (table_.task == Task::kClassification) total.class_weights[static_cast<size_t>(y)] += weight;
  }
  return total;
}

double Oracle::compute_sums_impurity(const RowSums& sums) const {
  const long double average = sums.target_sum / sums.weight;
  if (criterion_ == Criterion::kSquaredError) {
    return static_cast<double>(sums.square_sum / sums.weight - average * average);
  }
  double result = 0;
  for (const long double weight : sums.class_weights) {
    const auto p = static_cast<double>(weight / sums.weight);
    if (p > 0) result += criterion_ == Criterion::kGini ? p * (1 - p) : -p * std::log2(p);
  }
  return result;
}

double Oracle::compute_impurity(const RowIndices& rows) const {
  return compute_sums_impurity(sum_rows(rows));
}

double Oracle::compute_mean(const RowIndices& rows) const {
  const RowSums total = sum_rows(rows);
  return static_cast<double>(total.target_sum / total.weight);
}

double Oracle::compute_split_gain(const RowSums& total, const RowSums& left) const {
  const RowSums right = RowSums(total).add(left, -1);
  if (std::min(left.row_count, right.row_count) < min_leaf_rows_) return -1;
  const long double children_impurity =
      left.weight * compute_sums_impurity(left) + right.weight * compute_sums_impurity(right);
  return std::max(
      0.0, compute_sums_impurity(total) - static_cast<double>(children_impurity / total.weight));
}

double Oracle::compute_best_gain(const RowIndices& rows) const {
  const RowSums total = sum_rows(rows);
  double max_gain = -1;
  for (const TestColumn& column : table_.features) {
    std::map<double, RowIndices> rows_by_value;
    RowIndices missing_rows;
    for (const size_t row : rows) {
      (std::isnan(column.values[row]) ? missing_rows : rows_by_value[column.values[row]])
          .push_back(row);
    }
    const RowSums missing = sum_rows(missing_rows);
    const auto evaluate_split = [&](const RowSums& left) {
      max_gain = std::max({max_gain, compute_split_gain(total, left),
                           compute_split_gain(total, RowSums(left).add(missing))});
    };
    std::vector<RowSums> groups;
    groups.reserve(rows_by_value.size());
    for (const auto& [value, value_rows] : rows_by_value) groups.push_back(sum_rows(value_rows));

    if (column.type != ColumnType::kText) {
      RowSums left;
      for (const RowSums& group : groups) evaluate_split(left.add(group));
      continue;
    }
    for (size_t subset = 1; subset < size_t{1} << groups.size(); ++subset) {
      RowSums left;
      for (size_t i = 0; i < groups.size(); ++i) {
        if ((subset >> i & 1) != 0) left.add(groups[i]);
      }
      evaluate_split(left);
    }
  }
  return max_gain;
}

}  // namespace dtree::test
