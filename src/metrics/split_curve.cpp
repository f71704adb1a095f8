#include "metrics/split_curve.h"

#include <algorithm>
#include <span>
#include <vector>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "model/criterion.h"

namespace dtree {
namespace {

// The rows that have the same feature value and the same label.
struct RowGroup {
  Key key;
  // This is a class index, or a regression target.
  double label;
  double row_count;

  auto operator<=>(const RowGroup&) const = default;
};

// Accumulates the statistics of the rows on one side of a split.
class SideStats {
 public:
  SideStats(Criterion criterion, size_t class_count)
      : criterion_(criterion), class_row_counts_(class_count) {}

  void add(const RowGroup& group) {
    row_count_ += group.row_count;
    if (!class_row_counts_.empty()) {
      class_row_counts_[static_cast<size_t>(group.label)] += group.row_count;
      return;
    }
    // This is Welford's online update.
    const double deviation = group.label - mean_;
    mean_ += deviation * (group.row_count / row_count_);
    sum_squared_deviations_ += group.row_count * deviation * (group.label - mean_);
  }

  void add(std::span<const RowGroup> groups) {
    for (const RowGroup& group : groups) add(group);
  }

  double row_count() const { return row_count_; }
  // Returns the impurity multiplied by the row count.
  double compute_weighted_impurity() const {
    return class_row_counts_.empty() || row_count_ == 0
               ? sum_squared_deviations_
               : row_count_ * compute_class_impurity(criterion_, class_row_counts_);
  }

 private:
  Criterion criterion_;
  std::vector<double> class_row_counts_;
  double row_count_ = 0;
  double mean_ = 0;
  double sum_squared_deviations_ = 0;
};

// The labels are sorted bytewise, so that the result does not depend on the order of the rows.
Dictionary collect_sorted_labels(const ContingencyTable& table) {
  Dictionary distinct_labels;
  for (size_t i = 0; i < table.size(); ++i) {
    if (distinct_labels.add(table[i].label) < kMaxClasses) continue;
    throw Error(ErrorCode::kLimitExceeded, "argument \"label\" has more than {} classes",
                kMaxClasses)
        .with_hint("For a numeric label, pass 'squared_error' as the criterion.");
  }
  std::vector<std::string> labels = distinct_labels.copy_texts();
  std::ranges::sort(labels);
  Dictionary class_codes;
  for (const std::string& label : labels) class_codes.add(label);
  return class_codes;
}

}  // namespace

void compute_split_curve(const ContingencyTable& table, ColumnType type, Criterion criterion,
                         const std::function<void(const SplitCurvePoint&)>& emit) {
  const Dictionary class_codes =
      criterion == Criterion::kSquaredError ? Dictionary() : collect_sorted_labels(table);
  TrackedVector<RowGroup> present;
  TrackedVector<RowGroup> missing;
  for (size_t i = 0; i < table.size(); ++i) {
    const auto [value, label, row_count] = table[i];
    (value.empty() ? missing : present)
        .push_back({value.empty() ? 0 : load<Key>(value.data()),
                    class_codes.size() > 0 ? class_codes.find(label).value_or(0)
                                           : decode_double_key(load<Key>(label.data())),
                    static_cast<double>(row_count)});
  }
  sort_interruptibly(present);
  std::sort(missing.begin(), missing.end());

  // Each side has two accumulators, one without and one with the rows whose value is missing.
  SideStats right(criterion, class_codes.size());
  SideStats left = right;
  SideStats left_with_missing = right;
  left_with_missing.add(missing);
  SideStats right_with_missing = left_with_missing;
  const auto is_last_of_value = [&](size_t i) {
    return i + 1 == present.size() || present[i].key != present[i + 1].key;
  };
  // For each threshold in descending order, this holds the right side's weighted impurity without
  // and with the missing values.
  TrackedVector<std::pair<double, double>> right_impurities;
  for (size_t i = present.size(); i-- > 0;) {
    if (is_last_of_value(i)) {
      const double impurity_without_missing = right.compute_weighted_impurity();
      right_impurities.emplace_back(impurity_without_missing,
                                    missing.empty()
                                        ? impurity_without_missing
                                        : right_with_missing.compute_weighted_impurity());
    }
    right.add(present[i]);
    right_with_missing.add(present[i]);
  }

  const double row_count = right_with_missing.row_count();
  const double parent_impurity = right_with_missing.compute_weighted_impurity();
  for (size_t i = 0; i < present.size(); ++i) {
    left.add(present[i]);
    left_with_missing.add(present[i]);
    const bool is_last = i + 1 == present.size();
    if (!is_last_of_value(i) || (is_last && missing.empty())) continue;
    const auto [impurity_without_missing, impurity_with_missing] = right_impurities.back();
    right_impurities.pop_back();
    const double missing_right_impurity = left.compute_weighted_impurity() + impurity_with_missing;
    const double missing_left_impurity =
        missing.empty() || is_last
            ? HUGE_VAL
            : left_with_missing.compute_weighted_impurity() + impurity_without_missing;
    const double left_row_count =
        (missing_left_impurity < missing_right_impurity ? left_with_missing : left).row_count();
    const double child_impurity = std::min(missing_left_impurity, missing_right_impurity);
    emit({is_last ? kInfiniteThreshold : compute_midpoint(type, present[i].key, present[i + 1].key),
          static_cast<uint64_t>(left_row_count), static_cast<uint64_t>(row_count - left_row_count),
          child_impurity / row_count, std::max(0.0, parent_impurity - child_impurity) / row_count});
  }
}

}  // namespace dtree
