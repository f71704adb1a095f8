// A contingency table counts the rows for each pair of a value and a label.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/byte_io.h"
#include "common/memory.h"
#include "data/dictionary.h"
#include "model/model.h"

namespace dtree {

// Values and labels are opaque byte strings. The caller encodes them so that equal values have
// equal bytes.
class ContingencyTable {
 public:
  struct Entry {
    std::string_view value;
    std::string_view label;
    uint64_t row_count;
  };

  void add(std::string_view value, std::string_view label, uint64_t row_count = 1) {
    pair_buffer_.resize(sizeof(uint32_t) + value.size() + label.size());
    store(pair_buffer_.data(), static_cast<uint32_t>(value.size()));
    std::ranges::copy(label, std::ranges::copy(value, pair_buffer_.data() + sizeof(uint32_t)).out);
    add_pair({pair_buffer_.data(), pair_buffer_.size()}, row_count);
  }

  size_t size() const { return row_counts_.size(); }
  Entry operator[](size_t index) const;

  void write(ByteWriter& writer) const;
  void merge(ByteReader& reader);
  // Calls `visit` for each entry that write() wrote, without building a table.
  static void read_entries(ByteReader& reader, const std::function<void(const Entry&)>& visit);

 private:
  void add_pair(std::string_view pair, uint64_t row_count);

  // Each key is the value's length, the value and the label. Its code indexes row_counts_.
  Dictionary pairs_{Tracked::kYes};
  GrowableArray<uint64_t> row_counts_{Tracked::kYes};
  TrackedVector<char> pair_buffer_;
};

// Returns the impurity of the label distribution. `table` must not be empty.
double compute_label_impurity(const ContingencyTable& table, Criterion criterion);

// Returns the entropy of the labels minus their conditional entropy given the value, in bits.
double compute_information_gain(const ContingencyTable& table);

}  // namespace dtree
