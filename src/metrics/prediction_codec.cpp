#include "metrics/prediction_codec.h"

#include <algorithm>

#include "common/byte_io.h"

namespace dtree {
namespace {

constexpr uint32_t kDenseFlag = 1U << 31;
constexpr size_t kHeaderSize = sizeof(uint32_t);

// Its alignment of 1 lets it start at any offset of a byte array.
struct [[gnu::packed, gnu::may_alias]] SparseEntry {
  uint32_t label;
  double probability;
};

uint32_t get_entry_label(const SparseEntry& entry) { return entry.label; }

}  // namespace

std::string_view PredictionEncoder::encode(std::span<const ClassProbability> probabilities,
                                           uint32_t predicted, std::span<const uint32_t> codes) {
  size_t dense_size = 0;
  for (const ClassProbability& entry : probabilities)
    dense_size = std::max(dense_size, (codes[entry.label] + 1) * sizeof(double));
  const size_t sparse_size = probabilities.size() * sizeof(SparseEntry);
  const bool is_dense = dense_size <= sparse_size;
  bytes_.resize(kHeaderSize + std::min(dense_size, sparse_size));
  store(bytes_.data(), codes[predicted] | (is_dense ? kDenseFlag : 0));
  char* body = bytes_.data() + kHeaderSize;
  if (is_dense) {
    if (dense_size > probabilities.size() * sizeof(double)) std::fill_n(body, dense_size, 0);
    for (const auto [label, probability] : probabilities)
      store(body + codes[label] * sizeof(double), probability);
  } else {
    const std::span entries(reinterpret_cast<SparseEntry*>(body), probabilities.size());
    std::ranges::transform(probabilities, entries.begin(), [&](const ClassProbability& entry) {
      return SparseEntry{codes[entry.label], entry.probability};
    });
    if (!std::ranges::is_sorted(entries, {}, get_entry_label))
      std::ranges::sort(entries, {}, get_entry_label);
  }
  return {bytes_.data(), bytes_.size()};
}

uint32_t decode_predicted_label(std::string_view bytes) {
  return load<uint32_t>(bytes.data()) & ~kDenseFlag;
}

void decode_probabilities(std::string_view bytes, uint32_t begin_label, uint32_t end_label,
                          std::vector<ClassProbability>& probabilities) {
  probabilities.clear();
  const auto add_probability = [&](uint32_t label, double probability) {
    if (probability != 0) probabilities.push_back({label, probability});
  };
  const std::string_view body = bytes.substr(kHeaderSize);
  if ((load<uint32_t>(bytes.data()) & kDenseFlag) != 0) {
    end_label = std::min<size_t>(end_label, body.size() / sizeof(double));
    for (uint32_t label = begin_label; label < end_label; ++label)
      add_probability(label, load<double>(&body[label * sizeof(double)]));
    return;
  }
  const std::span entries(reinterpret_cast<const SparseEntry*>(body.data()),
                          body.size() / sizeof(SparseEntry));
  for (auto entry = std::ranges::lower_bound(entries, begin_label, {}, get_entry_label);
       entry != entries.end() && entry->label < end_label; ++entry) {
    add_probability(entry->label, entry->probability);
  }
}

}  // namespace dtree
