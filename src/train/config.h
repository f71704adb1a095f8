// The resolved arguments of a training aggregate: the role of each column and the row layout.
//
// The configuration depends only on the row type and the arguments, never on values, so every
// GROUP BY group and every parallel worker computes the same one.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/row_buffer.h"
#include "model/model.h"
#include "train/options.h"

namespace dtree {

struct TrainingArguments {
  Task task = Task::kClassification;
  std::string target;
  std::string options = "{}";
  std::vector<RowColumn> columns;
};

// A column that is copied into the row buffer.
struct InputColumn : Column {
  size_t column_index = 0;  // An index into TrainingArguments::columns.
  bool is_categorical = false;
  Field field{};
  int monotone = 0;  // The monotonic constraint: 1 for increasing, -1 for decreasing, 0 for none.
};

// Converts a label as the user typed it to the canonical text for the type of `target`.
using LabelCanonicalizer = std::function<std::string(const Column& target, std::string_view label)>;

struct TrainingConfig {
  TrainingConfig(const TrainingArguments& arguments, const LabelCanonicalizer& canonicalize_label);

  Task task;
  Options options;
  std::vector<InputColumn> features;
  InputColumn target;
  std::optional<InputColumn> weight;
  std::optional<InputColumn> cv_time;
  std::optional<InputColumn> cv_group;
  std::map<std::string, double, std::less<>> class_weight;  // The keys are canonical labels.
  std::vector<ExcludedColumn> excluded_columns;
  RowLayout layout;

  // Equivalent arguments have equal bytes, however their options were spelled.
  std::string serialized_arguments;
};

TrainingArguments deserialize_arguments(std::string_view serialized_arguments);

}  // namespace dtree
