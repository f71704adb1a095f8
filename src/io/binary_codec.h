// The binary model format: a header (model_header.h) and a FlatBuffers body (stored.fbs).
// docs/format.md specifies it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/model_header.h"
#include "model/model.h"

namespace dtree {

// Returns the oldest format version that can store `model`, for compatibility with older releases.
inline uint32_t get_format_version(const Model& model) {
  return model.link == Link::kLog1p ? 2 : 1;
}

// Equal models give identical bytes on every platform.
std::string encode_model(const Model& model);

// Accepts untrusted `bytes`, and throws unless they form a model that satisfies every invariant
// that other code relies on. The result has statistics for all nodes.
Model decode_model(std::string_view bytes);

}  // namespace dtree
