// Speeds up aggregates that take a whole row, such as train_classifier(t, ...) FROM t.
#pragma once

#include "pg/error_bridge.h"

namespace dtree::pg {

// If `fcinfo` is a call of an aggregate's transition function, and the aggregate reads directly
// from a heap scan, makes that scan build its later rows by copying the stored tuples. The values
// do not change. Does nothing in any other case, or if dtree.enable_scan_projection is off.
void replace_scan_projection(FunctionCallInfo fcinfo);

}  // namespace dtree::pg
