#include "metrics/contingency_table.h"

#include <algorithm>
#include <numeric>

#include "common/interrupt.h"
#include "model/criterion.h"

namespace dtree {
namespace {

// Sorting the counts makes the rounding independent of the order in which rows arrived.
double compute_sorted_impurity(Criterion criterion, std::span<double> counts) {
  std::ranges::sort(counts);
  return compute_class_impurity(criterion, counts);
}

ContingencyTable::Entry parse_entry(std::string_view pair, uint64_t row_count) {
  const size_t value_size = load<uint32_t>(pair.data());
  return {pair.substr(sizeof(uint32_t), value_size), pair.substr(sizeof(uint32_t) + value_size),
          row_count};
}

}  // namespace

ContingencyTable::Entry ContingencyTable::operator[](size_t index) const {
  return parse_entry(pairs_[static_cast<uint32_t>(index)], row_counts_[index]);
}

void ContingencyTable::write(ByteWriter& writer) const {
  writer.write_uint64(size());
  for (uint32_t i = 0; i < size(); ++i) {
    writer.write_uint64(row_counts_[i]);
    writer.write_bytes(pairs_[i]);
  }
}

void ContingencyTable::merge(ByteReader& reader) {
  read_entries(reader, [&](const Entry& entry) { add(entry.value, entry.label, entry.row_count); });
}

void ContingencyTable::read_entries(ByteReader& reader,
                                    const std::function<void(const Entry&)>& visit) {
  for (uint64_t remaining_count = reader.read_uint64(); remaining_count > 0; --remaining_count) {
    poll_interrupts(remaining_count);
    const uint64_t row_count = reader.read_uint64();
    visit(parse_entry(reader.read_bytes(), row_count));
  }
}

void ContingencyTable::add_pair(std::string_view pair, uint64_t row_count) {
  const uint32_t code = pairs_.add(pair);
  if (code == row_counts_.size()) row_counts_.push_back(0);
  row_counts_[code] += row_count;
}

double compute_label_impurity(const ContingencyTable& table, Criterion criterion) {
  Dictionary labels;
  TrackedVector<double> counts;
  for (size_t i = 0; i < table.size(); ++i) {
    const uint32_t label = labels.add(table[i].label);
    counts.resize(labels.size(), 0);
    counts[label] += static_cast<double>(table[i].row_count);
  }
  return compute_sorted_impurity(criterion, counts);
}

double compute_information_gain(const ContingencyTable& table) {
  // A counting sort makes the counts of each value contiguous. `end_offsets` holds each value's
  // number of entries, then its begin offset, and finally its end offset.
  Dictionary values;
  TrackedVector<uint32_t> value_codes(table.size());
  TrackedVector<uint32_t> end_offsets;
  for (size_t i = 0; i < table.size(); ++i) {
    check_for_interrupts();
    value_codes[i] = values.add(table[i].value);
    end_offsets.resize(values.size(), 0);
    ++end_offsets[value_codes[i]];
  }
  std::exclusive_scan(end_offsets.begin(), end_offsets.end(), end_offsets.begin(), 0U);
  TrackedVector<double> counts(table.size());
  for (size_t i = 0; i < table.size(); ++i) {
    counts[end_offsets[value_codes[i]]++] = static_cast<double>(table[i].row_count);
  }

  TrackedVector<double> weighted_entropies;
  for (uint32_t begin = 0; const uint32_t end : end_offsets) {
    const std::span<double> label_counts(&counts[begin], end - begin);
    begin = end;
    if (label_counts.size() == 1) continue;
    weighted_entropies.push_back(std::reduce(label_counts.begin(), label_counts.end()) *
                                 compute_sorted_impurity(Criterion::kEntropy, label_counts));
  }
  std::ranges::sort(weighted_entropies);
  return std::max(0.0,
                  compute_label_impurity(table, Criterion::kEntropy) -
                      std::accumulate(weighted_entropies.begin(), weighted_entropies.end(), 0.0) /
                          std::reduce(counts.begin(), counts.end()));
}

}  // namespace dtree
