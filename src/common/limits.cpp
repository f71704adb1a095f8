#include "common/limits.h"

#include "common/error.h"

namespace dtree {
namespace {

[[noreturn]] void throw_model_too_large(size_t max_bytes, std::string_view qualifier) {
  throw Error(ErrorCode::kLimitExceeded, "the model would be larger than {} MB{}", max_bytes >> 20,
              qualifier)
      .with_hint("Limit its size with n_trees, max_depth, max_leaf_nodes or min_samples_leaf.");
}

}  // namespace

void check_model_size(size_t bytes) {
  if (bytes > kMaxModelBytes) throw_model_too_large(kMaxModelBytes, "");
}

void check_decoded_size(size_t bytes) {
  if (bytes > kMaxDecodedBytes) throw_model_too_large(kMaxDecodedBytes, " in memory");
}

}  // namespace dtree
