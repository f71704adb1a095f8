// Checks the invariants of a model that comes from untrusted bytes.
#pragma once

#include "common/error.h"
#include "model/model.h"

namespace dtree {

// Throws unless every index is in range and every value is valid. Each tree must already be a
// well-formed binary tree with statistics for all nodes, as the decoder guarantees.
void validate_model(const Model& model);

// Throws an Error with the message "invalid model: " plus the formatted text. The importers rely on
// that prefix ending at the first ": ". The arguments are passed by value so that callers in hot
// loops can keep them in registers.
template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void throw_invalid_model(
    fmt::format_string<Args...> format,
    Args... args) {  // NOLINT(performance-unnecessary-value-param)
  throw Error(ErrorCode::kInvalidModel, "invalid model: {}",
              fmt::format(format, std::move(args)...))
      .with_hint("Restore it from a backup, or train it again.");
}

}  // namespace dtree
