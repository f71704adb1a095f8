// Wrappers around xxHash: a 128-bit digest for checksums and cache keys, and a 64-bit hash for hash
// tables.
#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace dtree {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const Digest&) const = default;
};

struct DigestHash {
  size_t operator()(const Digest& digest) const { return digest.low; }
};

inline Digest compute_digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

inline uint64_t compute_hash(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace dtree
