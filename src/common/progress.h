// The progress of a training run, for the notices that a long statement sends to the client.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace dtree {

class Progress {
 public:
  // Begins a stage of `total_work` units. `stage` must be a string literal. No other thread may use
  // this object during the call.
  void start(const char* stage, uint64_t total_work) {
    stage_ = stage;
    total_work_ = std::max<uint64_t>(total_work, 1);
    completed_work_ = 0;
  }

  // Records `work` completed units. Any thread may call this.
  void advance(uint64_t work) { completed_work_.fetch_add(work, std::memory_order_relaxed); }

  const char* stage() const { return stage_; }
  // The result is at most 99, because `total_work` is only an estimate.
  int percent() const {
    return static_cast<int>(std::min<uint64_t>(completed_work_ * 100 / total_work_, 99));
  }

 private:
  const char* stage_ = "preparing the columns";
  uint64_t total_work_ = 1;
  // This has its own cache line, because all threads write to it.
  alignas(64) std::atomic<uint64_t> completed_work_{0};
};

}  // namespace dtree
