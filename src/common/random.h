// The SplitMix64 random number generator. Unlike the standard library's distributions, it produces
// the same values on every platform.
#pragma once

#include <cstdint>

namespace dtree {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // Returns an independent generator for each `stream_index`, without advancing this one.
  Random derive_stream(uint64_t stream_index) const {
    return Random(Random(state_ + stream_index * kIncrement).next());
  }

  uint64_t next() {
    uint64_t bits = state_ += kIncrement;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  // Returns a uniform integer in [0, `limit`). `limit` must be at most 2^32.
  uint32_t next_below(uint64_t limit) {
    return static_cast<uint32_t>((next() >> 32) * limit >> 32);
  }
  // Returns a uniform value in [0, 1).
  double next_double() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  static constexpr uint64_t kIncrement = 0x9E3779B97F4A7C15;

  uint64_t state_;
};

}  // namespace dtree
