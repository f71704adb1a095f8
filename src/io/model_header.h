// The fixed-size header that precedes the body of an encoded model. Its fields are little-endian:
//
//   offset 0: magic bytes   8: format version   12: total length   16: XXH3-128 digest of the body
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace dtree {

// This is the newest format version that this release can read.
constexpr uint32_t kFormatVersion = 2;
constexpr size_t kHeaderBytes = 32;

// Throws if `version` is newer than kFormatVersion.
void check_format_version(uint32_t version);

// Returns a header followed by `body`. Throws if the total exceeds kMaxModelBytes.
std::string add_header(std::string_view body, uint32_t version);

// Checks the magic bytes, version, length and digest of `bytes`, and returns the body.
std::string_view verify_header(std::string_view bytes);

}  // namespace dtree
