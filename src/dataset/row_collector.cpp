#include "dataset/row_collector.h"

#include <cmath>

#include "common/error.h"
#include "data/value_format.h"

namespace dtree {

char* RowCollector::add_classification_row(std::string_view label, double weight) {
  const auto class_weight = config_->class_weight.find(label);
  if (!accept_weight(weight) ||
      (class_weight != config_->class_weight.end() && !accept_weight(class_weight->second))) {
    return nullptr;
  }
  char* row = append_row(weight);
  set_category(config_->target.field, row, label);
  check_class_count();
  return row;
}

char* RowCollector::add_regression_row(double target, double weight) {
  if (!accept_weight(weight)) return nullptr;
  check_target(config_->target.name, target);
  if (target < 0 && config_->options.loss == Loss::kPoisson) {
    throw Error(ErrorCode::kInvalidArgument,
                R"(target column "{}" contains {}, but loss "poisson" requires values >= 0)",
                config_->target.name, format_float(target))
        .with_hint("Filter out such rows, or use another loss.");
  }
  char* row = append_row(weight);
  config_->target.field.set_key(row, encode_float_key(target));
  return row;
}

void RowCollector::serialize(ByteWriter& writer) const {
  writer.write_uint64(skipped_row_count_);
  writer.write_uint64(static_cast<uint64_t>(has_zero_weight_rows_));
  rows_.write(writer);
}

void RowCollector::merge(ByteReader& reader) {
  skipped_row_count_ += reader.read_uint64();
  has_zero_weight_rows_ |= reader.read_uint64() != 0;
  rows_.append(reader);
  if (config_->target.is_categorical) check_class_count();
}

bool RowCollector::accept_weight(double weight) {
  if (weight > 0 && weight <= kMaxMagnitude) return true;
  if (weight == 0) {
    has_zero_weight_rows_ = true;
    return false;
  }
  throw Error(ErrorCode::kInvalidArgument, "weight column \"{}\" contains {}",
              config_->weight->name, std::isnan(weight) ? "NULL or NaN" : format_float(weight))
      .with_hint("A weight must be a number from 0 to {}. Replace or filter out other values.",
                 kMaxMagnitude);
}

char* RowCollector::append_row(double weight) {
  char* row = rows_.append();
  if (config_->weight) config_->weight->field.set_key(row, encode_float_key(weight));
  return row;
}

void RowCollector::check_class_count() const {
  const size_t class_count = rows_.dictionary(config_->target.field).size();
  if (class_count > 2 && !config_->options.monotone.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                R"(option "monotone" requires two classes, but target column "{}" has more)",
                config_->target.name)
        .with_hint("Train a model for one label against the rest.");
  }
  if (class_count <= kMaxClasses) return;
  throw Error(ErrorCode::kLimitExceeded, "target column \"{}\" has more than {} classes",
              config_->target.name, kMaxClasses)
      .with_hint(
          "Merge labels into fewer classes. To predict a number, use dtree.train_regressor.");
}

}  // namespace dtree
