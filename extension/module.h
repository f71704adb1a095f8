// The extension's configuration parameters (GUCs), and the functions that apply them.
#pragma once

#include "common/thread_pool.h"
#include "pg/progress_reporter.h"

namespace dtree::pg {

// These hold the values of dtree.enable_row_expansion and dtree.enable_scan_projection.
inline bool enable_row_expansion = true;
inline bool enable_scan_projection = true;

// Sets the core's memory limit to the current value of dtree.max_memory.
void apply_memory_limit();

// Returns a pool with as many threads as dtree.max_threads allows. Between tasks, it processes
// PostgreSQL's interrupts and reports progress to `progress_reporter`, which must outlive it.
ThreadPool make_thread_pool(ProgressReporter& progress_reporter);

}  // namespace dtree::pg
