// The state of a training aggregate: the rows of one GROUP BY group, validated as they arrive.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "data/row_buffer.h"
#include "train/config.h"

namespace dtree {

class RowCollector {
 public:
  explicit RowCollector(std::shared_ptr<const TrainingConfig> config)
      : config_(std::move(config)), rows_(config_->layout) {}

  const TrainingConfig& config() const { return *config_; }
  const RowBuffer& rows() const { return rows_; }
  uint64_t skipped_row_count() const { return skipped_row_count_; }
  bool has_zero_weight_rows() const { return has_zero_weight_rows_; }

  // Counts rows that are not collected because their target is missing.
  void skip_rows(uint64_t row_count = 1) { skipped_row_count_ += row_count; }

  // Each of these appends a row and returns it, so that the caller can set its features. It returns
  // null if the row's weight or class weight is 0. A missing weight is passed as NaN, and throws.
  char* add_classification_row(std::string_view label, double weight);
  char* add_regression_row(double target, double weight);

  void set_category(const Field& field, char* row, std::string_view category) {
    field.set_key(row, rows_.intern_text(field, category));
  }

  void serialize(ByteWriter& writer) const;
  // Appends the rows that serialize() wrote from a collector with an equal TrainingConfig.
  void merge(ByteReader& reader);

 private:
  // Returns false for weight 0, and throws if `weight` is out of range.
  bool accept_weight(double weight);
  char* append_row(double weight);
  void check_class_count() const;

  std::shared_ptr<const TrainingConfig> config_;
  RowBuffer rows_;
  uint64_t skipped_row_count_ = 0;
  bool has_zero_weight_rows_ = false;
};

}  // namespace dtree
