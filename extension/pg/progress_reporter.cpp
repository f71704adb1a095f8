#include "pg/progress_reporter.h"

#include "pg/error_bridge.h"

namespace dtree::pg {

// A statement can have many reporters, so the rate limit also applies to the process as a whole.
// Parallel workers never report, because their notices would duplicate the leader's.
bool ProgressReporter::try_start_report() {
  static int64_t next_process_report_time_ms = 0;
  if (!is_report_due()) return false;
  const bool should_report = get_time_ms() >= next_process_report_time_ms && !IsParallelWorker();
  next_report_time_ms_ = get_time_ms() + kReportIntervalMs;
  if (should_report) next_process_report_time_ms = next_report_time_ms_;
  return should_report;
}

void ProgressReporter::report_training_progress(const Progress& progress) {
  if (!try_start_report()) return;
  call_postgres([&] {
    ereport(NOTICE, errmsg("dtree is %s: %d%% done", progress.stage(), progress.percent()));
  });
}

void ProgressReporter::report_rows_read(uint64_t row_count) {
  if (!try_start_report()) return;
  call_postgres([&] {
    ereport(NOTICE, errmsg("dtree is reading rows: %zu so far in this process", row_count));
  });
}

}  // namespace dtree::pg
