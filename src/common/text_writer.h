// A buffer for text output. It checks for interrupts, and throws once the text exceeds
// kMaxOutputBytes.
#pragma once

#include <fmt/format.h>

#include <iterator>
#include <string>
#include <utility>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/limits.h"

namespace dtree {

class TextWriter {
 public:
  template <typename... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    check_for_interrupts();
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    check_size(text_.size());
  }

  // Declares that at least `bytes` more will be written, so that a preparatory pass such as layout
  // fails early if the output cannot fit.
  void add_expected_bytes(size_t bytes) {
    check_for_interrupts();
    check_size(expected_bytes_ += bytes);
  }

  const std::string& text() const { return text_; }

 private:
  static void check_size(size_t bytes) {
    if (bytes <= kMaxOutputBytes) return;
    throw Error(ErrorCode::kLimitExceeded, "the output would be larger than {} MB",
                kMaxOutputBytes >> 20)
        .with_hint("Use a smaller tree, or set argument \"max_depth\" if the function has it.");
  }

  size_t expected_bytes_ = 0;
  std::string text_;
};

}  // namespace dtree
