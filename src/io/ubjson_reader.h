// A SAX generator for Universal Binary JSON (UBJSON), XGBoost's default model format.
//
// A value is a one-byte type marker followed by its big-endian payload. An array or an object may
// declare its element count (`#`) and then has no end marker. If it also declares an element type
// (`$`), its elements have no type markers.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/json.h"
#include "common/limits.h"
#include "io/parsing.h"

namespace dtree {

// In UBJSON, `{` is followed by the type marker of a key's length, or by `$` or `#`. In JSON it is
// followed by white space, `"` or `}`.
inline bool is_ubjson_object(std::string_view bytes) {
  return bytes.size() >= 2 && bytes[0] == '{' &&
         std::string_view("iUIlL$#").find(bytes[1]) != std::string_view::npos;
}

// Sends events to a RapidJSON handler, and allocates nothing itself. Strings point into `bytes`.
// The handler bounds the recursion: StartArray and StartObject return false past kMaxJsonDepth.
template <typename Handler>
class UbjsonReader {
 public:
  // `description` names the input in errors.
  UbjsonReader(std::string_view bytes, std::string_view description, Handler& handler)
      : bytes_(bytes), description_(description), handler_(handler) {}

  void parse_document() {
    parse_value(read_marker());
    if (offset_ < bytes_.size()) reject_input("unexpected data after the root value");
  }

 private:
  [[noreturn]] void reject_input(std::string_view reason) const {
    throw make_parse_error(description_,
                           fmt::format("UBJSON error at byte {}: {}", offset_, reason))
        .with_hint("Pass the whole file that save_model wrote, unchanged, as bytea.");
  }

  std::string_view read_bytes(size_t byte_count) {
    if (byte_count > bytes_.size() - offset_) reject_input("unexpected end of input");
    offset_ += byte_count;
    return bytes_.substr(offset_ - byte_count, byte_count);
  }

  char read_marker() { return read_bytes(1)[0]; }

  bool consume_marker(char marker) {
    const bool matches = offset_ < bytes_.size() && bytes_[offset_] == marker;
    if (matches) ++offset_;
    return matches;
  }

  uint64_t read_big_endian(size_t byte_count) {
    uint64_t bits = 0;
    for (const char byte : read_bytes(byte_count)) bits = bits << 8 | static_cast<uint8_t>(byte);
    return bits;
  }

  int64_t read_integer(char marker) {
    switch (marker) {
      case 'i': return static_cast<int64_t>(read_big_endian(1) ^ 0x80) - 0x80;
      case 'U': return static_cast<int64_t>(read_big_endian(1));
      case 'I': return static_cast<int16_t>(read_big_endian(2));
      case 'l': return static_cast<int32_t>(read_big_endian(4));
      case 'L': return static_cast<int64_t>(read_big_endian(8));
      default:
        reject_input(fmt::format("unexpected type marker 0x{:02x}", static_cast<uint8_t>(marker)));
    }
  }

  // Reads a string length or an element count, and checks that the remaining input can hold it.
  uint32_t read_length(size_t min_element_bytes) {
    const int64_t length = read_integer(read_marker());
    const size_t remaining_bytes = bytes_.size() - offset_;
    if (length < 0 || static_cast<size_t>(length) > remaining_bytes / min_element_bytes) {
      reject_input(fmt::format("declared length {} does not fit in the remaining {} bytes", length,
                               remaining_bytes));
    }
    static_assert(kMaxImportBytes <= UINT32_MAX);
    return static_cast<uint32_t>(length);
  }

  void parse_string(uint32_t length) {
    const std::string_view text = read_bytes(length);
    if (find_invalid_utf8(text)) reject_input("a string is not valid UTF-8");
    handler_.String(text.data(), length, false);
  }

  // Rejects null and the booleans: they have no payload, so a few bytes could declare any number.
  size_t get_min_payload_bytes(char element_type) const {
    switch (element_type) {
      case 'Z':
      case 'T':
      case 'F': reject_input(fmt::format("unsupported element type \"{}\"", element_type));
      case 'I': return 2;
      case 'l':
      case 'd': return 4;
      case 'L':
      case 'D': return 8;
      default: return 1;
    }
  }

  // NOLINTBEGIN(misc-no-recursion): the handler limits the depth to kMaxJsonDepth
  void parse_container(bool is_object) {
    if (!(is_object ? handler_.StartObject() : handler_.StartArray()))
      reject_input(fmt::format("containers are nested more than {} levels deep", kMaxJsonDepth));
    std::optional<char> element_type;
    std::optional<uint32_t> declared_count;
    if (consume_marker('$')) element_type = read_marker();
    if (consume_marker('#')) {
      declared_count = read_length(element_type ? get_min_payload_bytes(*element_type) : 1);
    } else if (element_type) {
      reject_input("a container declares an element type but no count");
    }
    const char end_marker = is_object ? '}' : ']';
    uint32_t count = 0;
    for (; declared_count ? count < *declared_count : !consume_marker(end_marker); ++count) {
      if (is_object) parse_string(read_length(1));
      parse_value(element_type ? *element_type : read_marker());
    }
    if (is_object) {
      handler_.EndObject(count);
    } else {
      handler_.EndArray(count);
    }
  }

  void parse_value(char marker) {
    switch (marker) {
      case '{':
      case '[': parse_container(marker == '{'); break;
      case 'Z': handler_.Null(); break;
      case 'T':
      case 'F': handler_.Bool(marker == 'T'); break;
      case 'S': parse_string(read_length(1)); break;
      case 'C': parse_string(1); break;
      case 'd':
        handler_.Double(std::bit_cast<float>(static_cast<uint32_t>(read_big_endian(4))));
        break;
      case 'D': handler_.Double(std::bit_cast<double>(read_big_endian(8))); break;
      default: handler_.Int64(read_integer(marker));
    }
  }
  // NOLINTEND(misc-no-recursion)

  const std::string_view bytes_;
  const std::string_view description_;
  Handler& handler_;
  size_t offset_ = 0;
};

}  // namespace dtree
