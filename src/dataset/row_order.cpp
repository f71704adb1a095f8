#include "dataset/row_order.h"

#include <algorithm>

#include "common/hash.h"
#include "common/random.h"
#include "data/key_sorter.h"

namespace dtree {
namespace {

// Dictionary codes depend on the arrival order, so the hash uses category groups, class indices and
// the text of the "cv_group" column instead. `keys` is scratch space.
uint64_t compute_row_hash(const TrainingSet& set, const TrainingConfig& config, RowIndex row_index,
                          std::vector<Key>& keys) {
  constexpr Key kMissingKey = kMinKey + 1;
  const char* row = set.rows.row(row_index);
  keys.clear();
  for (const UsedFeature& feature : set.features) {
    const Key key =
        feature.is_categorical() ? feature.get_category_group(row) : feature.field.get_key(row);
    keys.push_back(feature.field.is_missing(row) ? kMissingKey : key);
  }
  keys.push_back(set.class_count > 0 ? set.labels[row_index]
                                     : encode_float_key(set.targets[row_index]));
  keys.push_back(encode_float_key(set.get_weight(row_index)));
  if (config.cv_time) keys.push_back(config.cv_time->field.get_key(row));
  if (config.cv_group && !config.cv_group->field.is_missing(row)) {
    const Field& field = config.cv_group->field;
    keys.push_back(static_cast<Key>(
        compute_hash(set.rows.dictionary(field)[static_cast<uint32_t>(field.get_key(row))])));
  }
  return XXH3_64bits_withSeed(keys.data(), keys.size() * sizeof(Key), config.options.seed);
}

}  // namespace

TrackedVector<RowIndex> shuffle_rows(const TrainingSet& set, const TrainingConfig& config,
                                     ThreadPool& thread_pool) {
  constexpr size_t kTaskRowCount = 1 << 14;
  TrackedVector<Key> hashes(set.size());
  const auto hash_rows = [&](size_t task) {
    std::vector<Key> keys;
    const size_t end = std::min((task + 1) * kTaskRowCount, set.size());
    for (size_t row = task * kTaskRowCount; row < end; ++row) {
      hashes[row] =
          static_cast<Key>(compute_row_hash(set, config, static_cast<RowIndex>(row), keys));
    }
  };
  thread_pool.run(set.size() / kTaskRowCount + 1,
                  parallel_if(set.size() * set.features.size() >= kMinParallelValueCount),
                  hash_rows);

  TrackedVector<RowIndex> row_indices = set.list_all_rows();
  KeySorter sorter;
  std::span<const SortEntry> entries = sorter.sort_indices(hashes, row_indices.data(), false);
  // Each duplicate derives a new hash from that of the previous one.
  bool has_duplicates = false;
  for (size_t i = 1; i < entries.size(); ++i) {
    if (!has_same_key(entries[i - 1], entries[i])) continue;
    const Key previous_hash = hashes[get_entry_index(entries[i - 1])];
    hashes[get_entry_index(entries[i])] = static_cast<Key>(Random(previous_hash).next());
    has_duplicates = true;
  }
  thread_pool.check_for_interrupts();
  if (has_duplicates) entries = sorter.sort_indices(hashes, row_indices.data(), false);
  std::ranges::transform(entries, row_indices.begin(), get_entry_index);
  return row_indices;
}

}  // namespace dtree
