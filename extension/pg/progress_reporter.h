// Reports the progress of a long training run to the client, with at most one NOTICE every three
// seconds.
#pragma once

#include <cstdint>
#include <ctime>

#include "common/progress.h"

namespace dtree::pg {

class ProgressReporter {
 public:
  // The coarse clock makes this cheap enough to call between any two thread pool tasks.
  bool is_report_due() const { return get_time_ms() >= next_report_time_ms_; }

  // These do nothing unless a report is due.
  void report_training_progress(const Progress& progress);
  void report_rows_read(uint64_t row_count);

 private:
  static constexpr int64_t kReportIntervalMs = 3000;

  static int64_t get_time_ms() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  }

  // Applies the rate limit, and returns true if the caller should send a NOTICE now.
  bool try_start_report();

  int64_t next_report_time_ms_ = get_time_ms() + kReportIntervalMs;
};

}  // namespace dtree::pg
