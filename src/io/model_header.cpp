#include "io/model_header.h"

#include <flatbuffers/base.h>

#include "common/byte_io.h"
#include "common/error.h"
#include "common/hash.h"
#include "common/limits.h"
#include "model/validate.h"

namespace dtree {
namespace {

// The non-ASCII byte, the newline and the NUL byte detect corruption by a text conversion.
constexpr std::string_view kMagic(
    "\x89"
    "DTREE\n\0",
    8);
constexpr size_t kVersionOffset = 8;
constexpr size_t kLengthOffset = 12;
constexpr size_t kDigestOffset = 16;

template <typename T>
T read_header_field(std::string_view bytes, size_t offset) {
  return flatbuffers::EndianScalar(load<T>(&bytes[offset]));
}

template <typename T>
void write_header_field(std::string& bytes, size_t offset, T value) {
  store(&bytes[offset], flatbuffers::EndianScalar(value));
}

}  // namespace

void check_format_version(uint32_t version) {
  if (version > kFormatVersion) {
    throw Error(ErrorCode::kNotSupported,
                "the model has format version {}, newer than version {}, which this dtree reads",
                version, kFormatVersion)
        .with_hint("Upgrade dtree on this server.");
  }
}

std::string add_header(std::string_view body, uint32_t version) {
  check_model_size(kHeaderBytes + body.size());
  std::string bytes(kMagic);
  bytes.resize(kHeaderBytes);
  const Digest digest = compute_digest(body);
  write_header_field(bytes, kVersionOffset, version);
  write_header_field(bytes, kLengthOffset, static_cast<uint32_t>(kHeaderBytes + body.size()));
  write_header_field(bytes, kDigestOffset, digest.low);
  write_header_field(bytes, kDigestOffset + 8, digest.high);
  bytes += body;
  return bytes;
}

std::string_view verify_header(std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() > kMaxModelBytes) {
    throw Error(ErrorCode::kInvalidModel, "invalid model: the value is not a dtree model")
        .with_hint("Pass the result of dtree.train_classifier or dtree.train_regressor.");
  }
  if (bytes.size() < kHeaderBytes) {
    throw_invalid_model("the value is truncated: it has {} bytes, but the header alone has {}",
                        bytes.size(), kHeaderBytes);
  }
  const auto version = read_header_field<uint32_t>(bytes, kVersionOffset);
  check_format_version(version);
  if (version == 0)
    throw_invalid_model("the format version is 0, expected 1 to {}", kFormatVersion);
  const auto length = read_header_field<uint32_t>(bytes, kLengthOffset);
  if (bytes.size() != length) {
    throw_invalid_model("the value is {}: it has {} bytes, expected {}",
                        bytes.size() < length ? "truncated" : "too long", bytes.size(), length);
  }
  const std::string_view body = bytes.substr(kHeaderBytes);
  const Digest expected_digest{read_header_field<uint64_t>(bytes, kDigestOffset),
                               read_header_field<uint64_t>(bytes, kDigestOffset + 8)};
  if (compute_digest(body) != expected_digest) {
    throw_invalid_model("the checksum in the header does not match the body");
  }
  return body;
}

}  // namespace dtree
