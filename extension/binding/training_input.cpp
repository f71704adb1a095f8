#include "binding/training_input.h"

#include "common/error.h"
#include "pg/datum.h"
#include "pg/literal.h"

namespace dtree::pg {
namespace {

constexpr int kRowArgument = 1;
constexpr int kTargetArgument = 2;
constexpr int kOptionsArgument = 3;

// Returns an empty view if the argument is NULL or omitted.
std::string_view get_raw_argument(FunctionCallInfo fcinfo, int argument_index) {
  if (argument_index >= PG_NARGS() || PG_ARGISNULL(argument_index)) return {};
  return get_raw_bytes(PG_GETARG_DATUM(argument_index));
}

// Writes the keys of `columns` to `row`. Type kType is passed by value, so it is safe to convert
// the datum before testing for NULL.
template <ColumnType kType, typename StoredKey>
void write_keys(const std::vector<const InputColumn*>& columns, const TupleReader& tuple_reader,
                char* row) {
  const Datum* values = tuple_reader.values();
  const bool* nulls = tuple_reader.nulls();
  for (const InputColumn* column : columns) {
    const FeatureValue feature_value =
        read_ordered_value({kType, values[column->column_index]}, kType);
    if (nulls[column->column_index] || feature_value.is_missing) [[unlikely]] {
      column->field.set_missing(row);
    } else {
      store(row + column->field.offset, static_cast<StoredKey>(feature_value.key));
    }
  }
}

}  // namespace

TrainingInput::TrainingInput(Task task, FunctionCallInfo fcinfo)
    : raw_target_(get_raw_argument(fcinfo, kTargetArgument)),
      raw_options_(get_raw_argument(fcinfo, kOptionsArgument)) {
  if (raw_target_.empty()) {
    throw Error(ErrorCode::kNullValue, R"(argument "target" must not be NULL)")
        .with_hint("Pass the name of the target column in single quotes.");
  }
  tuple_reader_.read_row(PG_GETARG_DATUM(kRowArgument));
  descriptor_reservation_.resize(tuple_reader_.columns().size() * sizeof(FormData_pg_attribute));
  TrainingArguments arguments{task, std::string(get_utf8_text(PG_GETARG_DATUM(kTargetArgument))),
                              "{}", tuple_reader_.columns()};
  if (!raw_options_.empty()) arguments.options = format_jsonb(PG_GETARG_DATUM(kOptionsArgument));
  config_ = std::make_shared<const TrainingConfig>(arguments, canonicalize_label);
  for (const InputColumn& column : config_->features) {
    const auto is_ordered_with_type = [&](ColumnType type) {
      return !column.is_categorical && column.type == type;
    };
    const bool is_utf8_text = column.is_categorical && column.type == ColumnType::kText &&
                              GetDatabaseEncoding() == PG_UTF8;
    auto& column_list = is_utf8_text                                 ? text_columns_
                        : is_ordered_with_type(ColumnType::kReal)    ? real_columns_
                        : is_ordered_with_type(ColumnType::kDouble)  ? double_columns_
                        : is_ordered_with_type(ColumnType::kInteger) ? integer_columns_
                                                                     : other_columns_;
    column_list.push_back(&column);
  }
  if (config_->cv_time) other_columns_.push_back(&*config_->cv_time);
  if (config_->cv_group) other_columns_.push_back(&*config_->cv_group);
}

bool TrainingInput::try_read_row(FunctionCallInfo fcinfo) {
  if (get_raw_argument(fcinfo, kTargetArgument) != raw_target_ ||
      get_raw_argument(fcinfo, kOptionsArgument) != raw_options_) {
    return false;
  }
  has_row_type_changed_ =
      has_row_type_changed_ || tuple_reader_.read_row(PG_GETARG_DATUM(kRowArgument));
  return !has_row_type_changed_;
}

void TrainingInput::append_row(RowCollector& collector) {
  char* row = start_row(collector);
  if (row == nullptr) return;
  write_keys<ColumnType::kReal, int32_t>(real_columns_, tuple_reader_, row);
  write_keys<ColumnType::kDouble, int64_t>(double_columns_, tuple_reader_, row);
  write_keys<ColumnType::kInteger, int32_t>(integer_columns_, tuple_reader_, row);
  for (const InputColumn* column : text_columns_) {
    const NullableDatum field = tuple_reader_.get_field(column->column_index);
    field.isnull ? column->field.set_missing(row)
                 : collector.set_category(column->field, row, get_bytes(field.value));
  }
  for (const InputColumn* column : other_columns_) {
    const NullableDatum field = tuple_reader_.get_field(column->column_index);
    const TypedDatum value{column->type, field.value};
    if (!column->is_categorical) {
      const FeatureValue feature_value =
          field.isnull ? kMissingValue : read_ordered_value(value, column->type);
      feature_value.is_missing ? column->field.set_missing(row)
                               : column->field.set_key(row, feature_value.key);
    } else if (const auto text =
                   field.isnull ? std::nullopt : value_formatter_.format(value, column->type)) {
      collector.set_category(column->field, row, *text);
    } else {
      column->field.set_missing(row);
    }
  }
}

char* TrainingInput::start_row(RowCollector& collector) {
  const InputColumn& target = config_->target;
  const NullableDatum field = tuple_reader_.get_field(target.column_index);
  const auto read_weight = [&] {
    return config_->weight ? read_double(config_->weight->type,
                                         tuple_reader_.get_field(config_->weight->column_index))
                           : 1;
  };
  if (!target.is_categorical) {
    const double target_value = read_double(target.type, field);
    if (!std::isnan(target_value)) return collector.add_regression_row(target_value, read_weight());
  } else if (!field.isnull) {
    if (const auto label = value_formatter_.format({target.type, field.value}, target.type)) {
      return collector.add_classification_row(*label, read_weight());
    }
  }
  collector.skip_rows();
  return nullptr;
}

}  // namespace dtree::pg
