#include "dataset/target_encoder.h"

#include <algorithm>
#include <numeric>

#include "data/key_sorter.h"
#include "dataset/bin_mapper.h"

namespace dtree {
namespace {

constexpr size_t kMaxUnencodedCategoryGroupCount = 16;
constexpr size_t kMaxEncodedBinCount = 32;
constexpr size_t kMaxEncodedLabelCount = 64;
constexpr size_t kMinParallelEncodedValueCount = 25'000;

struct RunningMean {
  double weighted_sum;
  double total_weight;

  void add_value(double value, double weight) {
    weighted_sum += weight * value;
    total_weight += weight;
  }
  Key get_key() const { return encode_float_key(weighted_sum / total_weight); }
};

// `row_keys` holds the encoding of each training row. The sample is taken from its end, where the
// running means are closest to the final means.
std::vector<Threshold> choose_encoding_thresholds(std::span<const Key> row_keys) {
  constexpr size_t kMaxSampleSize = 16'384;
  const std::span<const Key> last_keys = row_keys.last(std::min(row_keys.size(), kMaxSampleSize));
  TrackedVector<Key> sample(last_keys.begin(), last_keys.end());
  KeySorter().sort(sample);
  return find_bin_thresholds(sample, ColumnType::kDouble, kMaxEncodedBinCount);
}

}  // namespace

EncodedFeatures::EncodedFeatures(const BinnedDataset& dataset,
                                 std::span<const SampleIndex> training_rows,
                                 ThreadPool& thread_pool)
    : dataset_(dataset),
      columns_(dataset.columns),
      dataset_columns_(dataset.training_set.features.size(), kNoColumn),
      first_encoded_columns_(dataset_columns_) {
  for (uint32_t i = 0; i < columns_.size(); ++i) dataset_columns_[columns_[i].feature_index] = i;
  choose_encoded_labels(training_rows);
  for (uint32_t feature_index = 0; feature_index < feature_count(); ++feature_index) {
    if (dataset.training_set.features[feature_index].group_count <= kMaxUnencodedCategoryGroupCount)
      continue;
    first_encoded_columns_[feature_index] = static_cast<uint32_t>(columns_.size());
    columns_.resize(columns_.size() + encoded_labels_.size(),
                    {BinnedFeature::Kind::kTargetEncoded, feature_index});
  }

  const std::span<BinnedFeature> encoded_columns =
      std::span(columns_).subspan(dataset.columns.size());
  const size_t value_count = encoded_columns.size() * dataset.row_count();
  encoded_bin_indices_.resize(2 * value_count);
  thread_pool.run(encoded_columns.size(), parallel_if(value_count >= kMinParallelEncodedValueCount),
                  [&](size_t i) {
                    encode_column(encoded_columns[i], encoded_labels_[i % encoded_labels_.size()],
                                  training_rows,
                                  &encoded_bin_indices_[2 * i * dataset.row_count()]);
                  });
  assign_histogram_offsets();
}

// A multiclass target is encoded for its most frequent labels.
void EncodedFeatures::choose_encoded_labels(std::span<const SampleIndex> training_rows) {
  const uint32_t class_count = dataset_.training_set.class_count;
  if (class_count <= 2) {
    encoded_labels_ = {1};
    label_offsets_ = {0, 0};
    return;
  }
  std::vector<size_t> row_counts(class_count);
  for (const SampleIndex row : training_rows) ++row_counts[dataset_.labels[row]];
  encoded_labels_.resize(class_count);
  std::iota(encoded_labels_.begin(), encoded_labels_.end(), 0);
  std::ranges::stable_sort(encoded_labels_, std::greater(),
                           [&](uint32_t label) { return row_counts[label]; });
  encoded_labels_.resize(std::min<size_t>(class_count, kMaxEncodedLabelCount));
  label_offsets_.assign(class_count, kNoColumn);
  for (uint32_t i = 0; i < encoded_labels_.size(); ++i) label_offsets_[encoded_labels_[i]] = i;
}

// `storage` must have two bytes for each row of the dataset.
void EncodedFeatures::encode_column(BinnedFeature& column, uint32_t label,
                                    std::span<const SampleIndex> training_rows,
                                    uint8_t* storage) const {
  const BinnedDataset& dataset = dataset_;
  const UsedFeature& feature = dataset.training_set.features[column.feature_index];
  // The feature's dataset column, if it has one, avoids a random access to each source row.
  const uint32_t dataset_column = dataset_columns_[column.feature_index];
  const uint8_t* groups =
      dataset_column != kNoColumn ? columns_[dataset_column].bin_indices : nullptr;
  const auto get_category_group = [&](SampleIndex row) -> uint32_t {
    return groups != nullptr
               ? groups[row]
               : dataset.training_set.get_category_group(feature, dataset.source_rows[row]);
  };
  // A numeric target is shifted, so that a large common offset costs no precision.
  const auto get_target = [&](SampleIndex row) -> double {
    if (dataset.labels.empty()) return dataset.targets[row] - dataset.targets[training_rows[0]];
    return dataset.labels[row] == label ? 1 : 0;
  };

  RunningMean overall_mean{0, 0};
  for (const SampleIndex row : training_rows)
    overall_mean.add_value(get_target(row), dataset.get_weight(row));
  // Every category starts with one row of weight 1 whose target is the overall mean.
  const RunningMean prior{overall_mean.weighted_sum / overall_mean.total_weight, 1};
  TrackedVector<RunningMean> group_means(feature.group_count + 1, prior);
  TrackedVector<Key> keys(training_rows.size());
  for (size_t i = 0; i < training_rows.size(); ++i) {
    const SampleIndex row = training_rows[i];
    RunningMean& mean = group_means[get_category_group(row)];
    keys[i] = mean.get_key();
    mean.add_value(get_target(row), dataset.get_weight(row));
  }

  const std::vector<Threshold> thresholds = choose_encoding_thresholds(keys);
  const BinMapper mapper(get_threshold_keys(thresholds));
  const TrackedVector<uint8_t> training_bins = mapper.map_keys(keys);
  keys.resize(group_means.size());
  std::ranges::transform(group_means, keys.begin(), &RunningMean::get_key);
  column.group_to_bin = mapper.map_keys(keys);
  column.infrequent_bin = feature.frequent_category_count < feature.group_count
                              ? column.group_to_bin[feature.frequent_category_count]
                              : mapper.map_keys(std::array{prior.get_key()})[0];
  column.bin_count = static_cast<uint32_t>(thresholds.size() + 1);

  // A row outside `training_rows` gets the bin by which the stored model routes it.
  const size_t row_count = dataset.row_count();
  uint8_t* bin_indices = storage;
  uint8_t* stored_bin_indices = storage + row_count;
  size_t training_index = 0;
  for (SampleIndex row = 0; row < row_count; ++row) {
    const bool is_training_row =
        training_index < training_rows.size() && training_rows[training_index] == row;
    stored_bin_indices[row] = column.group_to_bin[get_category_group(row)];
    bin_indices[row] = is_training_row ? training_bins[training_index++] : stored_bin_indices[row];
  }
  column.bin_indices = bin_indices;
  column.stored_bin_indices = stored_bin_indices;
}

// A histogram holds the encodings for one label only, so the encoded columns of a feature share one
// range of it.
void EncodedFeatures::assign_histogram_offsets() {
  for (size_t i = 0; i < columns_.size(); ++i) {
    BinnedFeature& column = columns_[i];
    const bool is_encoded = column.kind == BinnedFeature::Kind::kTargetEncoded;
    if (is_encoded && i > first_encoded_columns_[column.feature_index]) {
      column.histogram_offset = columns_[i - 1].histogram_offset;
      continue;
    }
    column.histogram_offset = static_cast<uint32_t>(histogram_size_);
    histogram_size_ += (is_encoded ? kMaxEncodedBinCount : column.bin_count) + 1;
  }
}

}  // namespace dtree
