// Transfers a partial aggregate state from the node that built it, usually in a parallel worker, to
// the node that combines it. state_transfer.cpp has an overview.
#pragma once

#include <functional>

#include "common/byte_io.h"
#include "pg/error_bridge.h"

namespace dtree::pg {

// Returns a bytea that holds the output of `write_state`, or the path of a temporary file that
// does. The file is removed when the statement of `estate` ends, whether or not it succeeds.
// `write_state` is called twice, and must write the same bytes both times.
Datum send_state(EState* estate, const std::function<void(ByteWriter&)>& write_state);

// Calls `read_state` on the bytes that send_state stored in `message`.
void receive_state(Datum message, const std::function<void(ByteReader&)>& read_state);

// Installs the hooks that remove the workers' files. Call it once, when the library is loaded.
void install_state_file_hooks();

}  // namespace dtree::pg
