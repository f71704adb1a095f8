// Defines the GUCs and installs the hooks when the library is loaded.
#include "module.h"

#include <sched.h>

#include <algorithm>

#include "common/memory.h"
#include "pg/error_bridge.h"
#include "pg/state_transfer.h"
#include "planner/field_matching.h"
#include "planner/model_origin.h"

namespace dtree::pg {
namespace {

constexpr int kDefaultMemoryKilobytes = 2 * 1024 * 1024;
int max_memory_kilobytes = kDefaultMemoryKilobytes;
int max_threads = 0;

int compute_thread_count() {
  if (max_threads > 0) return max_threads;
  cpu_set_t allowed_cpus;
  CPU_ZERO(&allowed_cpus);
  sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus);
  return std::max(1, std::min({max_parallel_workers_per_gather + 1, CPU_COUNT(&allowed_cpus),
                               max_worker_processes}));
}

}  // namespace

void apply_memory_limit() { set_memory_limit(static_cast<size_t>(max_memory_kilobytes) * 1024); }

ThreadPool make_thread_pool(ProgressReporter& progress_reporter) {
  return ThreadPool(
      compute_thread_count(),
      {[&] { return INTERRUPTS_PENDING_CONDITION() || progress_reporter.is_report_due(); },
       [&](const Progress& progress) {
         process_pending_interrupts();
         progress_reporter.report_training_progress(progress);
       }});
}

extern "C" {

PG_MODULE_MAGIC;

// PostgreSQL requires this name.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
PGDLLEXPORT void _PG_init() {
  DefineCustomIntVariable("dtree.max_memory",
                          "Sets the memory that one statement may use for training in one process.",
                          nullptr, &max_memory_kilobytes, kDefaultMemoryKilobytes, 64,
                          MAX_KILOBYTES, PGC_SUSET, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("dtree.max_threads", "Sets the number of threads that training may use.",
                          "0 means max_parallel_workers_per_gather + 1, but no more than the cores "
                          "available and max_worker_processes.",
                          &max_threads, 0, 0, 1024, PGC_SUSET, 0, nullptr, nullptr, nullptr);
  DefineCustomBoolVariable("dtree.enable_row_expansion",
                           "Lets the planner pass a row to a scoring function column by column.",
                           nullptr, &enable_row_expansion, true, PGC_USERSET, GUC_EXPLAIN, nullptr,
                           nullptr, nullptr);
  DefineCustomBoolVariable("dtree.enable_scan_projection",
                           "Lets an aggregate read stored tuples directly from the scan below it.",
                           nullptr, &enable_scan_projection, true, PGC_USERSET, GUC_EXPLAIN,
                           nullptr, nullptr, nullptr);
  EmitWarningsOnPlaceholders("dtree");
  install_planner_hook();
  install_executor_hook();
  set_interrupt_check(process_pending_interrupts);
  install_state_file_hooks();
}

}  // extern "C"

}  // namespace dtree::pg
