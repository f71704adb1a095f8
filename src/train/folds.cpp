#include "train/folds.h"

#include <algorithm>
#include <numeric>

#include "common/error.h"
#include "common/hash.h"
#include "data/key_sorter.h"

namespace dtree {

Folds::Folds(const TrainingSet& set, const TrainingConfig& config,
             std::span<const RowIndex> shuffled_rows, uint32_t requested_fold_count)
    : config_(config),
      scheme_(set.class_count > 0 ? FoldScheme::kStratified : FoldScheme::kShuffled),
      fold_count_(
          static_cast<uint32_t>(std::min<size_t>(requested_fold_count, shuffled_rows.size()))),
      stratified_rows_(shuffled_rows.size()),
      row_blocks_(set.size()) {
  // This is a counting sort by class.
  const auto get_class = [&](RowIndex row) { return set.class_count > 0 ? set.labels[row] : 0; };
  std::vector<size_t> class_offsets(std::max(set.class_count, 1U));
  for (const RowIndex row : shuffled_rows) ++class_offsets[get_class(row)];
  std::exclusive_scan(class_offsets.begin(), class_offsets.end(), class_offsets.begin(), size_t{0});
  for (const RowIndex row : shuffled_rows) stratified_rows_[class_offsets[get_class(row)]++] = row;

  if (config.cv_group) {
    assign_group_folds(set, *config.cv_group, config.options.seed);
  } else if (config.cv_time) {
    assign_time_folds(set, *config.cv_time);
  } else {
    for (size_t i = 0; i < stratified_rows_.size(); ++i) {
      row_blocks_[stratified_rows_[i]] = static_cast<uint16_t>(i % fold_count_);
    }
  }
}

// Assigns the groups from largest to smallest, each to the fold with the fewest rows, as
// scikit-learn's GroupKFold does. NULL is one more group.
void Folds::assign_group_folds(const TrainingSet& set, const InputColumn& column, uint64_t seed) {
  scheme_ = FoldScheme::kGroup;
  const Dictionary& names = set.rows.dictionary(column.field);
  const auto get_group_code = [&](RowIndex row_index) {
    const char* row = set.rows.row(row_index);
    return column.field.is_missing(row) ? names.size()
                                        : static_cast<uint32_t>(column.field.get_key(row));
  };
  struct Group {
    size_t row_count;
    uint64_t name_hash;  // This orders groups of equal size.
    uint32_t code;

    auto operator<=>(const Group&) const = default;
  };
  TrackedVector<Group> groups;
  for (uint32_t code = 0; code <= names.size(); ++code) {
    const std::string_view name = code < names.size() ? names[code] : "\xFF";
    groups.push_back({0, XXH3_64bits_withSeed(name.data(), name.size(), seed), code});
  }
  for (const RowIndex row : stratified_rows_) ++groups[get_group_code(row)].row_count;
  std::erase_if(groups, [](const Group& group) { return group.row_count == 0; });
  fold_count_ = groups.size() < 2 ? 0 : std::min(fold_count_, static_cast<uint32_t>(groups.size()));
  if (fold_count_ == 0) return;

  std::sort(groups.begin(), groups.end(), std::greater());
  std::vector<size_t> fold_sizes(fold_count_);
  TrackedVector<uint16_t> code_to_fold(names.size() + 1);
  for (const Group& group : groups) {
    const auto smallest_fold = std::ranges::min_element(fold_sizes);
    *smallest_fold += group.row_count;
    code_to_fold[group.code] = static_cast<uint16_t>(smallest_fold - fold_sizes.begin());
  }
  for (const RowIndex row : stratified_rows_) row_blocks_[row] = code_to_fold[get_group_code(row)];
}

// Makes blocks of about equal size, but never separates rows with the same time.
void Folds::assign_time_folds(const TrainingSet& set, const InputColumn& column) {
  scheme_ = FoldScheme::kTime;
  TrackedVector<Key> times;
  times.reserve(stratified_rows_.size());
  for (const RowIndex row : stratified_rows_) {
    if (column.field.is_missing(set.rows.row(row))) {
      throw Error(ErrorCode::kInvalidArgument, R"("cv_time" column "{}" contains NULL or NaN)",
                  column.name)
          .with_hint("Filter out the rows that have no time.");
    }
    times.push_back(column.field.get_key(set.rows.row(row)));
  }
  KeySorter().sort(times);
  if (times.front() == times.back()) fold_count_ = 0;
  if (fold_count_ == 0) return;
  // Block 0 must not be empty, so no other block starts before the second distinct time.
  const Key second_time = *std::ranges::upper_bound(times, times.front());
  std::vector<Key> start_times;
  for (size_t block = 1; block <= fold_count_; ++block) {
    start_times.push_back(std::max(second_time, times[times.size() * block / (fold_count_ + 1)]));
  }
  start_times.erase(std::unique(start_times.begin(), start_times.end()), start_times.end());
  fold_count_ = static_cast<uint32_t>(start_times.size());
  for (const RowIndex row : stratified_rows_) {
    const Key time = column.field.get_key(set.rows.row(row));
    row_blocks_[row] =
        static_cast<uint16_t>(std::ranges::upper_bound(start_times, time) - start_times.begin());
  }
}

void Folds::check_fold_count() const {
  const std::optional<InputColumn>& column = config_.cv_time ? config_.cv_time : config_.cv_group;
  if (fold_count_ > 0 || !column) return;
  throw Error(ErrorCode::kInvalidArgument, R"("{}" column "{}" has only one value)",
              config_.cv_time ? "cv_time" : "cv_group", column->name)
      .with_hint("Cross-validation requires at least 2 distinct values in this column.");
}

TrackedVector<RowIndex> Folds::list_training_rows(uint32_t fold) const {
  TrackedVector<RowIndex> row_indices;
  row_indices.reserve(row_blocks_.size());
  for (RowIndex row = 0; row < row_blocks_.size(); ++row) {
    if (get_role(row, fold) == Role::kTraining) row_indices.push_back(row);
  }
  return row_indices;
}

TrackedVector<RowIndex> Folds::list_validation_rows(uint32_t fold) const {
  TrackedVector<RowIndex> row_indices;
  for (const RowIndex row : stratified_rows_) {
    if (get_role(row, fold) == Role::kValidation) row_indices.push_back(row);
  }
  return row_indices;
}

}  // namespace dtree
