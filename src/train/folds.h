// Assigns rows to cross-validation folds, independently of the order in which they arrived.
//
// Each row belongs to one block, and each fold validates on one block. The scheme decides how:
//   shuffled, stratified   Rows are assigned round-robin, one class after another.
//   group ("cv_group")     All rows with the same value are in one block.
//   time ("cv_time")       There are fold_count() + 1 consecutive periods. A fold trains only on
//                          the periods before its validation block. Fold 0 validates on the last.
#pragma once

#include <cstdint>

#include "common/memory.h"
#include "dataset/row_order.h"
#include "dataset/training_set.h"
#include "model/cv_record.h"

namespace dtree {

class Folds {
 public:
  enum class Role : uint8_t { kTraining, kValidation, kExcluded };

  // `shuffled_rows` are at least two rows, in the order of shuffle_rows(). There are fewer folds
  // than requested if there are too few rows, groups or times, and none if all rows have the same
  // group or time.
  Folds(const TrainingSet& set, const TrainingConfig& config,
        std::span<const RowIndex> shuffled_rows, uint32_t requested_fold_count);

  FoldScheme scheme() const { return scheme_; }
  uint32_t fold_count() const { return fold_count_; }
  // Throws if there are no folds.
  void check_fold_count() const;

  // `row` must be one of `shuffled_rows`.
  Role get_role(RowIndex row, uint32_t fold) const {
    const uint32_t validation_block = scheme_ == FoldScheme::kTime ? fold_count_ - fold : fold;
    if (row_blocks_[row] == validation_block) return Role::kValidation;
    return scheme_ == FoldScheme::kTime && row_blocks_[row] > validation_block ? Role::kExcluded
                                                                               : Role::kTraining;
  }

  // The result is ascending. `shuffled_rows` must have contained all rows of the training set.
  TrackedVector<RowIndex> list_training_rows(uint32_t fold) const;
  // The result is ordered by class and then as shuffled, so that sums over it are reproducible.
  TrackedVector<RowIndex> list_validation_rows(uint32_t fold) const;

 private:
  void assign_group_folds(const TrainingSet& set, const InputColumn& column, uint64_t seed);
  void assign_time_folds(const TrainingSet& set, const InputColumn& column);

  const TrainingConfig& config_;
  FoldScheme scheme_;
  uint32_t fold_count_;
  TrackedVector<RowIndex> stratified_rows_;  // `shuffled_rows`, stably sorted by class.
  TrackedVector<uint16_t> row_blocks_;       // Indexed by row.
};

}  // namespace dtree
