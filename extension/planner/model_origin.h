// Determines whether a call can receive two different models with the same address and header.
//
// A model that is computed in the query arrives whole on every row, and comparing megabytes on each
// call would dominate scoring. The header holds a checksum, so it identifies a valid model, but an
// altered copy has the same header and may be allocated at the same address. The argument is
// therefore traced back through the running plan. Its header is enough if every value comes from a
// dtree function or a table, or if there is only one value.
#pragma once

#include "pg/compat.h"

namespace dtree::pg {

// Installs the executor hook that tracks the running query. This is called once, from _PG_init.
void install_executor_hook();

// Returns true if two values of the argument at `argument_index` are proven to be equal whenever
// their model headers are.
bool is_identified_by_header(FunctionCallInfo fcinfo, int argument_index);

}  // namespace dtree::pg
