// The missing count, key range and category counts of every feature, from one pass over the rows.
#pragma once

#include <cstdint>
#include <vector>

#include "common/memory.h"
#include "common/thread_pool.h"
#include "data/row_buffer.h"
#include "model/feature.h"

namespace dtree {

struct ColumnStats {
  uint64_t missing_count = 0;
  KeyRange range{kMaxKey, kMinKey};     // This is set only for a numeric field that has a value.
  TrackedVector<uint32_t> code_counts;  // The row count of each dictionary code.
};

// Returns one result for each of `fields`.
std::vector<ColumnStats> compute_column_stats(const RowBuffer& rows,
                                              const std::vector<Field>& fields,
                                              ThreadPool& thread_pool);

}  // namespace dtree
