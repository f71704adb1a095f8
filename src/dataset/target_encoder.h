// The columns that one ensemble learns from: those of the dataset, followed by target-encoded ones.
//
// Searching the subsets of many categories mostly fits noise, so a feature with many categories is
// also encoded as a number. The encoding of a training row is the mean target of the *earlier*
// training rows in its category, so no row sees its own target. These are the ordered target
// statistics of CatBoost (Prokhorenkova et al., 2018).
//
// For example, with an overall mean of 0.5 as the prior, three rows of one category with the
// targets 1, 1 and 0 are encoded as 0.5/1, 1.5/2 and 2.5/3. The category's final mean is 2.5/4. In
// the stored tree, a threshold on the encoding becomes the set of categories whose final mean lies
// on one side of it.
#pragma once

#include <span>
#include <vector>

#include "dataset/binned_dataset.h"

namespace dtree {

class EncodedFeatures {
 public:
  static constexpr uint32_t kNoColumn = UINT32_MAX;

  // `training_rows` must be ascending.
  EncodedFeatures(const BinnedDataset& dataset, std::span<const SampleIndex> training_rows,
                  ThreadPool& thread_pool);

  const BinnedDataset& dataset() const { return dataset_; }
  size_t feature_count() const { return dataset_columns_.size(); }
  // The number of bins in a histogram of all the columns that one tree can use.
  size_t histogram_size() const { return histogram_size_; }
  const BinnedFeature& get_column(size_t column_index) const { return columns_[column_index]; }

  // These return the index of a column of the feature, or kNoColumn if it has no such column. A
  // multiclass target is encoded one class versus the rest, so there is a column for each `label`,
  // up to a limit that drops the least frequent ones.
  uint32_t get_dataset_column(size_t feature_index) const {
    return dataset_columns_[feature_index];
  }
  uint32_t get_encoded_column(size_t feature_index, uint32_t label) const {
    const uint32_t first_column = first_encoded_columns_[feature_index];
    if (first_column == kNoColumn || label_offsets_[label] == kNoColumn) return kNoColumn;
    return first_column + label_offsets_[label];
  }

  // Returns the faster layout of a column for a node of `row_count` rows. The rows of a small node
  // are far apart, so each costs one cache miss per column in the column-major copy, but only one
  // in total in the row-major copy.
  BinReader get_bin_reader(size_t column_index, size_t row_count) const {
    constexpr size_t kMinSparseRowDistance = 100;
    if (column_index >= dataset_.columns.size() ||
        row_count * kMinSparseRowDistance > dataset_.row_count()) {
      return {columns_[column_index].bin_indices};
    }
    return {dataset_.matrix().get_row(0) + column_index, dataset_.matrix().row_stride()};
  }
  // Like get_bin_reader, but gives a training row the bin by which the stored model routes it.
  BinReader get_stored_bin_reader(size_t column_index, size_t row_count) const {
    const uint8_t* bin_indices = columns_[column_index].stored_bin_indices;
    return bin_indices != nullptr ? BinReader{bin_indices}
                                  : get_bin_reader(column_index, row_count);
  }

 private:
  void choose_encoded_labels(std::span<const SampleIndex> training_rows);
  void encode_column(BinnedFeature& column, uint32_t label,
                     std::span<const SampleIndex> training_rows, uint8_t* storage) const;
  void assign_histogram_offsets();

  const BinnedDataset& dataset_;
  std::vector<BinnedFeature> columns_;
  // These two are indexed by feature.
  std::vector<uint32_t> dataset_columns_;
  std::vector<uint32_t> first_encoded_columns_;
  // Each encoded feature has one column for each of `encoded_labels_`, and `label_offsets_` is the
  // inverse mapping. Regression and binary classification need only one column.
  std::vector<uint32_t> encoded_labels_;
  std::vector<uint32_t> label_offsets_;
  size_t histogram_size_ = 0;
  // This holds `bin_indices` and then `stored_bin_indices` for each target-encoded column.
  TrackedVector<uint8_t> encoded_bin_indices_;
};

}  // namespace dtree
