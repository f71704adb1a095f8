#include "train/config.h"

#include <strings.h>

#include <algorithm>

#include "common/error.h"
#include "common/interrupt.h"

namespace dtree {
namespace {

bool contains_name(const std::vector<std::string>& names, const std::string& name) {
  if (!names.empty()) check_for_interrupts();
  return std::ranges::find(names, name) != names.end();
}

// Returns true for a column that looks like a primary key, which is not a feature by default.
bool is_primary_key(const RowColumn& column) {
  return is_integer(column.type) &&
         (column.is_serial || strcasecmp(column.name.c_str(), "id") == 0);
}

// Returns true for a column that looks like a foreign key, which is categorical by default.
bool is_foreign_key(const RowColumn& column) {
  const std::string& name = column.name;
  return is_integer(column.type) && name.size() >= 3 &&
         strcasecmp(&name[name.size() - 3], "_id") == 0;
}

// Looks up the row's columns by name. In every method, `referrer` is the argument or option that
// supplied `name`, for error messages.
class ColumnResolver {
 public:
  explicit ColumnResolver(const std::vector<RowColumn>& columns) : columns_(columns) {
    for (size_t i = 0; i < columns.size(); ++i) column_indices_.emplace(columns[i].name, i);
  }

  void check_exists(const std::string& name, std::string_view referrer) const {
    if (column_indices_.contains(name)) return;
    const std::vector<std::string> names = get_names(columns_);
    throw Error(ErrorCode::kUndefinedColumn,
                R"({} references column "{}", which is not in the row)", referrer,
                truncate_text(name))
        .with_detail("The row's columns are {}.", format_quoted_list(names))
        .with_hint("Pass the column's name in single quotes, not its value.")
        .with_suggestions(name, names);
  }

  InputColumn resolve_column(const std::string& name, std::string_view referrer) const {
    check_exists(name, referrer);
    if (column_indices_.count(name) > 1) {
      throw Error(ErrorCode::kAmbiguousColumn, "column \"{}\" occurs more than once in the row",
                  name)
          .with_hint("Select it once, or give each occurrence a different alias.");
    }
    const size_t column_index = column_indices_.find(name)->second;
    if (!columns_[column_index].is_supported) {
      throw Error(ErrorCode::kTypeMismatch,
                  R"({} references column "{}", which has unsupported type {})", referrer, name,
                  columns_[column_index].type_name)
          .with_hint("Derive a number, a date or text from it in a subquery.");
    }
    return {{columns_[column_index]}, column_index};
  }

  InputColumn resolve_numeric_column(const std::string& name, std::string_view referrer,
                                     std::string_view hint) const {
    InputColumn column = resolve_column(name, referrer);
    if (is_number(column.type)) return column;
    throw Error(ErrorCode::kTypeMismatch,
                R"({} references column "{}" of type {}, expected a numeric type)", referrer, name,
                column.type_name)
        .with_hint("{}", hint);
  }

 private:
  const std::vector<RowColumn>& columns_;
  std::multimap<std::string_view, size_t> column_indices_;
};

void check_listed_features(const TrainingArguments& arguments, const Options& options) {
  Dictionary seen_names;
  for (const std::string& name : *options.features) {
    const char* conflict = nullptr;
    if (seen_names.find(name)) conflict = " more than once";
    if (name == arguments.target) conflict = ", which is the target";
    if (contains_name(options.exclude, name)) conflict = R"(, which is also in option "exclude")";
    if (conflict != nullptr) {
      throw Error(ErrorCode::kInvalidArgument, R"(option "features" lists column "{}"{})",
                  truncate_text(name), conflict)
          .with_hint("Remove it from the list.");
    }
    seen_names.add(name);
  }
}

std::vector<std::string> select_feature_names(const TrainingArguments& arguments,
                                              const Options& options,
                                              std::vector<ExcludedColumn>& excluded_columns) {
  if (options.features) {
    check_listed_features(arguments, options);
    return *options.features;
  }
  std::vector<std::string> names;
  for (const RowColumn& column : arguments.columns) {
    if (column.name == arguments.target || column.name == options.weight ||
        column.name == options.cv_group || contains_name(options.exclude, column.name)) {
      continue;
    }
    if (!column.is_supported) {
      excluded_columns.push_back(
          {column.name, fmt::format("type {} is not supported", column.type_name)});
    } else if (is_primary_key(column)) {
      excluded_columns.push_back({column.name, "it is a key"});
    } else {
      names.push_back(column.name);
    }
  }
  return names;
}

FieldKind choose_field_kind(const InputColumn& feature) {
  if (feature.is_categorical) return FieldKind::kCode;
  return has_32_bit_keys(feature.type) ? FieldKind::kKey32 : FieldKind::kKey64;
}

std::string serialize_arguments(const TrainingArguments& arguments, const Options& options) {
  std::string bytes;
  ByteWriter writer([&](std::string_view chunk) { bytes += chunk; });
  writer.write_uint64(static_cast<uint64_t>(arguments.task));
  writer.write_bytes(arguments.target);
  writer.write_bytes(options.effective_options);
  writer.write_uint64(arguments.columns.size());
  for (const RowColumn& column : arguments.columns) {
    writer.write_bytes(column.name);
    writer.write_uint64(static_cast<uint64_t>(column.type));
    writer.write_bytes(column.type_name);
    writer.write_uint64(static_cast<uint64_t>(column.is_supported));
    writer.write_uint64(static_cast<uint64_t>(column.is_serial));
  }
  return bytes;
}

}  // namespace

TrainingConfig::TrainingConfig(const TrainingArguments& arguments,
                               const LabelCanonicalizer& canonicalize_label)
    : task(arguments.task),
      options(parse_options(task, arguments.options)),
      serialized_arguments(serialize_arguments(arguments, options)) {
  const ColumnResolver resolver(arguments.columns);
  target = task == Task::kClassification
               ? resolver.resolve_column(arguments.target, R"(argument "target")")
               : resolver.resolve_numeric_column(
                     arguments.target, R"(argument "target")",
                     "If it contains numbers, cast it in a subquery or with ALTER "
                     "TABLE. If it contains labels, use dtree.train_classifier.");
  target.is_categorical = task == Task::kClassification;
  target.field = layout.add_field(target.is_categorical ? FieldKind::kCode : FieldKind::kKey64);
  if (options.weight) {
    weight = resolver.resolve_numeric_column(*options.weight, R"(option "weight")",
                                             "Cast it to a number.");
    weight->field = layout.add_field(FieldKind::kKey64);
  }
  if (options.cv_time) {
    cv_time = resolver.resolve_column(*options.cv_time, R"(option "cv_time")");
    if (!is_ordered(cv_time->type)) {
      throw Error(ErrorCode::kTypeMismatch,
                  R"(option "cv_time" references column "{}" of type {}, expected an ordered type)",
                  cv_time->name, cv_time->type_name)
          .with_hint("Cast it to a date, a timestamp or a number.");
    }
    cv_time->field = layout.add_field(choose_field_kind(*cv_time));
  }
  if (options.cv_group) {
    cv_group = resolver.resolve_column(*options.cv_group, R"(option "cv_group")");
    cv_group->is_categorical = true;
    cv_group->field = layout.add_field(FieldKind::kCode);
  }
  for (const auto& [label, label_weight] : options.class_weight) {
    const auto [entry, is_new] =
        class_weight.emplace(canonicalize_label(target, label), label_weight);
    if (is_new) continue;
    throw Error(ErrorCode::kInvalidArgument,
                R"(option "class_weight" lists label "{}" more than once)",
                truncate_text(entry->first))
        .with_hint("Keep only one spelling of the label.");
  }

  for (const auto& name : options.exclude) resolver.check_exists(name, R"(option "exclude")");
  for (const auto& name : options.categorical)
    resolver.check_exists(name, R"(option "categorical")");
  for (const std::string& name : select_feature_names(arguments, options, excluded_columns)) {
    InputColumn feature = resolver.resolve_column(name, R"(option "features")");
    feature.is_categorical = !is_ordered(feature.type) ||
                             contains_name(options.categorical, name) ||
                             is_foreign_key(arguments.columns[feature.column_index]);
    feature.field = layout.add_field(choose_field_kind(feature));
    features.push_back(std::move(feature));
  }
  for (const auto& [name, direction] : options.monotone) {
    resolver.check_exists(name, R"(option "monotone")");
    const auto feature = std::ranges::find(features, name, &Column::name);
    if (feature == features.end() || (feature->is_categorical && direction != 0)) {
      throw Error(ErrorCode::kInvalidArgument,
                  R"(option "monotone" references column "{}", which is {})", name,
                  feature == features.end() ? "not a feature" : "categorical")
          .with_hint("List only ordered features. A boolean can be cast to integer.");
    }
    feature->monotone = direction;
  }
  if (features.empty()) {
    throw Error(ErrorCode::kInvalidArgument, "the row has no usable feature columns")
        .with_detail("{}", excluded_columns.empty()
                               ? ""
                               : fmt::format("Excluded columns: {}.",
                                             format_excluded_columns(excluded_columns)))
        .with_hint("Pass a row with more columns, or list at least one in option \"features\".");
  }
}

TrainingArguments deserialize_arguments(std::string_view serialized_arguments) {
  ByteReader reader(serialized_arguments);
  TrainingArguments arguments;
  arguments.task = static_cast<Task>(reader.read_uint64());
  arguments.target = reader.read_bytes();
  arguments.options = reader.read_bytes();
  arguments.columns.resize(reader.read_uint64());
  for (RowColumn& column : arguments.columns) {
    column.name = reader.read_bytes();
    column.type = static_cast<ColumnType>(reader.read_uint64());
    column.type_name = reader.read_bytes();
    column.is_supported = reader.read_uint64() != 0;
    column.is_serial = reader.read_uint64() != 0;
  }
  return arguments;
}

}  // namespace dtree
