// Unaligned access to values in byte arrays, and a byte stream for serializing aggregate states.
// The stream uses native byte order, because it only passes between the processes of one server.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace dtree {

template <typename T>
T load(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof(T));
  return value;
}

template <typename T>
void store(void* destination, T value) {
  std::memcpy(destination, &value, sizeof(T));
}

template <typename T>
std::string_view as_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

// Passes the serialized bytes to `sink`. A byte string is preceded by its length.
class ByteWriter {
 public:
  explicit ByteWriter(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

  void write_uint64(uint64_t value) { sink_(as_bytes(value)); }
  void write_bytes(std::string_view value) {
    write_uint64(value.size());
    sink_(value);
  }

 private:
  std::function<void(std::string_view)> sink_;
};

// Reads the output of a ByteWriter. Returned views point into `bytes`.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : remaining_(bytes) {}

  uint64_t read_uint64() { return load<uint64_t>(consume_bytes(sizeof(uint64_t)).data()); }
  std::string_view read_bytes() { return consume_bytes(read_uint64()); }

 private:
  std::string_view consume_bytes(size_t size) {
    if (size > remaining_.size()) throw_truncated(size);
    const std::string_view bytes = remaining_.substr(0, size);
    remaining_.remove_prefix(size);
    return bytes;
  }

  [[noreturn, gnu::noinline]] void throw_truncated(size_t expected_size) const {
    throw std::out_of_range("partial aggregate state is truncated: expected " +
                            std::to_string(expected_size) + " more bytes, found " +
                            std::to_string(remaining_.size()));
  }

  std::string_view remaining_;
};

}  // namespace dtree
