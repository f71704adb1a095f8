// Converts the rows that a training aggregate receives, and appends them to a RowCollector.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dataset/row_collector.h"
#include "pg/tuple_reader.h"
#include "pg/typed_datum.h"

namespace dtree::pg {

// One instance handles one combination of row type, target and options. Every `fcinfo` is a call
// of the transition function, with the arguments (state, row, target[, options]).
class TrainingInput {
 public:
  // Builds the training configuration from the arguments, and reads the row.
  TrainingInput(Task task, FunctionCallInfo fcinfo);

  const std::shared_ptr<const TrainingConfig>& config() const { return config_; }

  // Reads the row of this call. Returns false if its type, or the raw bytes of the target or the
  // options, differ from the constructor's. The caller then needs another TrainingInput.
  bool try_read_row(FunctionCallInfo fcinfo);

  // Appends the row that was read last.
  void append_row(RowCollector& collector);

 private:
  // Appends a row with its target and weight, and returns its storage so that the caller can write
  // the features. Returns null if the row is skipped.
  char* start_row(RowCollector& collector);

  TupleReader tuple_reader_;
  // This accounts for the tuple descriptor that tuple_reader_ keeps in palloc memory.
  MemoryReservation descriptor_reservation_;
  std::string raw_target_;
  std::string raw_options_;
  std::shared_ptr<const TrainingConfig> config_;
  // These partition the feature, cv_time and cv_group columns of config_, so that each common type
  // has a loop without a type switch. text_columns_ is used only if the server encoding is UTF-8,
  // so its values need no conversion.
  std::vector<const InputColumn*> real_columns_;
  std::vector<const InputColumn*> double_columns_;
  std::vector<const InputColumn*> integer_columns_;
  std::vector<const InputColumn*> text_columns_;
  std::vector<const InputColumn*> other_columns_;
  // Once tuple_reader_ has switched to another row type, it never matches config_ again.
  bool has_row_type_changed_ = false;
  ValueFormatter value_formatter_;
};

}  // namespace dtree::pg
