// The canonical row order: a seeded shuffle that does not depend on the order in which the rows
// arrived. Fold assignment and all sampling by ensembles start from it.
#pragma once

#include "common/memory.h"
#include "dataset/training_set.h"

namespace dtree {

// Returns all row indices, sorted by a seeded hash of the values that training reads from each row.
// Duplicate rows are interchangeable, and get different hashes so that they are not adjacent.
TrackedVector<RowIndex> shuffle_rows(const TrainingSet& set, const TrainingConfig& config,
                                     ThreadPool& thread_pool);

}  // namespace dtree
