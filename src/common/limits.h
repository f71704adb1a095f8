// The size limits that docs/reference.md documents.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dtree {

constexpr int kMaxDepth = 1000;
constexpr size_t kMaxClasses = 1000;
constexpr size_t kMaxFolds = 1000;
constexpr size_t kMaxCandidates = 1000;  // This limits the combinations in option "tune".
constexpr size_t kMaxTrees = 100'000;
constexpr size_t kMaxFeatures = 65'000;
constexpr size_t kMaxRows = 2'000'000'000;
constexpr size_t kMaxModelBytes = size_t{256} << 20;
constexpr size_t kMaxDecodedBytes = size_t{1} << 30;
constexpr size_t kMaxImportBytes = size_t{256} << 20;
constexpr size_t kMaxImportedCategories = 1'000'000;  // This limit applies to each split.
constexpr size_t kMaxOptionsBytes = size_t{16} << 20;
constexpr int kMaxJsonDepth = 32;
constexpr size_t kMaxOutputBytes = size_t{256} << 20;
// This bound on targets and weights keeps every weighted sum of squares finite.
constexpr double kMaxMagnitude = 1e100;

// Throws if `bytes`, the actual or estimated encoded size of a model, exceeds kMaxModelBytes.
void check_model_size(size_t bytes);
// Throws if `bytes`, the actual or estimated in-memory size of a model, exceeds kMaxDecodedBytes.
void check_decoded_size(size_t bytes);

}  // namespace dtree
