#include "binding/feature_binding.h"

#include <algorithm>

#include "common/error.h"
#include "pg/datum.h"
#include "pg/literal.h"

namespace dtree::pg {
namespace {

// Returns the column that a row must have for `feature`. A new Derivation needs a case here.
const Column& get_model_column(const Feature& feature) {
  const FeatureSource source = feature.get_source();
  switch (source.derivation) {
    case Derivation::kIdentity: return source.columns[0];
  }
  pg_unreachable();
}

// `noun` is "column", or "key" for a JSON row.
Error make_missing_column_error(const Column& model_column, std::string_view noun) {
  return {ErrorCode::kUndefinedColumn, R"(argument "row" has no {} "{}", which the model needs)",
          noun, model_column.name};
}

[[noreturn]] void throw_type_mismatch(const Column& model_column,
                                      std::string_view actual_type_name) {
  throw Error(ErrorCode::kTypeMismatch,
              "column \"{}\" has type {}, but the model was trained on {}", model_column.name,
              actual_type_name, model_column.type_name)
      .with_hint("Cast it to {}.", model_column.type_name);
}

size_t find_field_by_name(const Column& model_column, const RowShape& shape) {
  const RowShape::NameMatches matches = shape.find_columns(model_column.name);
  if (matches.count == 0) {
    throw make_missing_column_error(model_column, "column")
        .with_detail("The row's columns are {}.", format_quoted_list(get_names(shape.columns)))
        .with_hint("Add the column to the row, as NULL if its value is unknown.");
  }
  if (matches.count > 1) {
    throw Error(ErrorCode::kAmbiguousColumn, "column \"{}\" occurs more than once in the row",
                model_column.name)
        .with_hint("Select the column once, or give each occurrence a different alias.");
  }
  return matches.last_index;
}

// Resolves RowForm::kUnknown to the only form in which the model can read the row. Throws if both
// forms are possible and would match different fields.
RowForm resolve_row_form(const Model& model, std::span<const size_t> used_feature_indices,
                         const RowShape& shape) {
  if (shape.form != RowForm::kUnknown) return shape.form;
  const auto find_columns = [&](size_t feature_index) {
    return shape.find_columns(get_model_column(model.features[feature_index]).name);
  };
  // XGBoost's default feature names start at f0, but the field names of ROW(...) start at f1, so
  // matching them by name would be off by one.
  const bool can_match_by_name =
      !used_feature_indices.empty() && get_model_column(model.features[0]).name != "f0" &&
      std::ranges::all_of(used_feature_indices,
                          [&](size_t i) { return find_columns(i).count == 1; });
  if (!can_match_by_name) return RowForm::kByPosition;
  if (shape.columns.size() != model.features.size() ||
      std::ranges::all_of(used_feature_indices,
                          [&](size_t i) { return find_columns(i).last_index == i; }))
    return RowForm::kByName;
  throw Error(ErrorCode::kAmbiguousColumn,
              "cannot determine whether the fields f1, f2, ... of argument \"row\" match features "
              "by name or by position")
      .with_detail("The model's features are {}.", format_quoted_list(get_names(model.features)))
      .with_hint("To match by name, pass to_jsonb(row) or cast the row to a named type.");
}

bool find_json_value(Datum object, std::string_view key, JsonbValue& result) {
  return getKeyJsonValueFromContainer(&reinterpret_cast<Jsonb*>(DatumGetPointer(object))->root,
                                      key.data(), static_cast<int>(key.size()), &result) != nullptr;
}

}  // namespace

RowShape::RowShape(RowForm row_form, std::vector<RowColumn> row_columns)
    : form(row_form), columns(std::move(row_columns)), matches_by_code_(columns.size()) {
  if (form == RowForm::kByPosition) return;
  for (uint32_t i = 0; i < columns.size(); ++i) {
    NameMatches& matches = matches_by_code_[names_.add(columns[i].name)];
    matches = {matches.count + 1, i};
  }
}

FeatureBinding::FeatureBinding(const Model& model, std::span<const size_t> used_feature_indices,
                               const RowShape& shape)
    : form_(resolve_row_form(model, used_feature_indices, shape)),
      is_imported_model_(model.is_imported),
      mappings_(model.features.size() + 1),
      states_(mappings_.size()) {
  if (form_ == RowForm::kByPosition && shape.columns.size() != model.features.size()) {
    throw Error(ErrorCode::kTypeMismatch, "ROW(...) has {} fields, but the model has {} features",
                shape.columns.size(), model.features.size())
        .with_detail("The features are {}.", format_quoted_list(get_names(model.features)))
        .with_hint("Give one field for each row of dtree.features(model), in that order.");
  }
  for (const size_t i : used_feature_indices) bind_required(i, model.features[i], shape);
}

void FeatureBinding::bind_required(size_t feature_index, const Feature& feature,
                                   const RowShape& shape) {
  const FeatureState& state = states_[feature_index];
  if (state.feature != nullptr) return;
  const Column& model_column = get_model_column(feature);
  if (form_ == RowForm::kByPosition && feature_index >= shape.columns.size()) {
    throw make_missing_column_error(model_column, "column")
        .with_hint("Pass a row with column names, not ROW(...).");
  }
  bind_field(feature_index, feature, shape,
             form_ == RowForm::kByName ? find_field_by_name(model_column, shape) : feature_index);
  if (fields_ != nullptr && state.field_kind != FieldKind::kTyped) parse_field(feature_index);
}

void FeatureBinding::bind_optional(size_t feature_index, const Feature& feature,
                                   const RowShape& shape) {
  FeatureState& state = states_[feature_index];
  // is_optional also records that an earlier call has already searched the shape.
  if (state.feature != nullptr || std::exchange(state.is_optional, true)) return;
  if (form_ != RowForm::kJson) {
    const Column& model_column = get_model_column(feature);
    const bool is_by_name = form_ == RowForm::kByName;
    if (is_by_name && shape.find_columns(model_column.name).count != 1) return;
    const RowColumn& column =
        shape.columns[is_by_name ? find_field_by_name(model_column, shape) : feature_index];
    if (!column.is_literal && !is_compatible(column, model_column)) return;
  }
  bind_required(feature_index, feature, shape);
}

void FeatureBinding::bind_field(size_t feature_index, const Feature& feature, const RowShape& shape,
                                size_t field_index) {
  const Column& model_column = get_model_column(feature);
  FieldMapping& mapping = mappings_[feature_index];
  FeatureState& state = states_[feature_index];
  mapping.field_index = static_cast<uint32_t>(field_index);
  if (form_ == RowForm::kJson) {
    state.field_kind = FieldKind::kJsonKey;
    state.json_key = from_utf8(model_column.name);
  } else if (const RowColumn& column = shape.columns[field_index]; column.is_literal) {
    state.field_kind = FieldKind::kLiteral;
  } else if (is_compatible(column, model_column)) {
    mapping.field_type = column.type;
    mapping.is_raw = !feature.is_categorical && column.type == feature.type &&
                     column.type != ColumnType::kNumeric && !feature.missing_value_range;
    mapping.is_utf8_category = feature.is_categorical && column.type == ColumnType::kText &&
                               feature.type == ColumnType::kText &&
                               GetDatabaseEncoding() == PG_UTF8;
  } else if (column.type_name == "text") {
    state.field_kind = FieldKind::kNullOnly;
  } else {
    throw_type_mismatch(model_column, column.type_name);
  }
  state.feature = &feature;
  if (state.field_kind != FieldKind::kTyped) parsed_feature_indices_.push_back(feature_index);
}

bool FeatureBinding::is_compatible(const RowColumn& column, const Column& model_column) const {
  return column.is_supported &&
         (is_same_family(column.type, model_column.type) ||
          (column.type == ColumnType::kBoolean && accepts_boolean_as_number(model_column)));
}

bool FeatureBinding::has_column(const Column& column, const RowShape& shape) const {
  if (form_ != RowForm::kJson)
    return form_ == RowForm::kByName && shape.find_columns(column.name).count > 0;
  JsonbValue json_value;
  return find_json_value(fields_[0].value, from_utf8(column.name), json_value);
}

void FeatureBinding::parse_field(size_t feature_index) {
  FeatureState& state = states_[feature_index];
  state.parsed_datum.reset();
  if (state.field_kind == FieldKind::kJsonKey) {
    state.parsed_datum = parse_json_field(state);
    return;
  }
  const NullableDatum field = fields_[mappings_[feature_index].field_index];
  if (field.isnull) return;
  const Column& model_column = get_model_column(*state.feature);
  if (state.field_kind == FieldKind::kNullOnly) throw_type_mismatch(model_column, "text");
  state.parsed_datum = read_literal(model_column, to_utf8(DatumGetCString(field.value)));
}

std::optional<TypedDatum> FeatureBinding::parse_json_field(const FeatureState& state) const {
  const Column& model_column = get_model_column(*state.feature);
  JsonbValue json_value;
  if (!find_json_value(fields_[0].value, state.json_key, json_value)) {
    if (state.is_optional) return std::nullopt;
    throw make_missing_column_error(model_column, "key")
        .with_hint("Add the key, with null if its value is unknown.");
  }
  switch (json_value.type) {
    case jbvNull: return std::nullopt;
    case jbvBool:
      if (accepts_boolean_as_number(model_column))
        return TypedDatum{ColumnType::kBoolean, BoolGetDatum(json_value.val.boolean)};
      return read_literal(model_column, json_value.val.boolean ? "true" : "false");
    case jbvString:
      return read_literal(model_column, to_utf8({json_value.val.string.val,
                                                 static_cast<size_t>(json_value.val.string.len)}));
    case jbvNumeric: {
      const Datum numeric = NumericGetDatum(json_value.val.numeric);
      if (is_number(model_column.type)) return TypedDatum{ColumnType::kNumeric, numeric};
      const Datum numeric_text =
          call_postgres([&] { return DirectFunctionCall1(numeric_out, numeric); });
      return read_literal(model_column, DatumGetCString(numeric_text));
    }
    default:
      throw Error(ErrorCode::kTypeMismatch,
                  R"(key "{}" of argument "row" must be a scalar, not a JSON array or object)",
                  model_column.name)
          .with_hint("Give one value of type {}, or null.", model_column.type_name);
  }
}

std::optional<TypedDatum> FeatureBinding::get_datum(size_t feature_index) const {
  const FeatureState& state = states_[feature_index];
  if (state.field_kind != FieldKind::kTyped) return state.parsed_datum;
  const FieldMapping& mapping = mappings_[feature_index];
  const NullableDatum field = fields_[mapping.field_index];
  if (field.isnull) return std::nullopt;
  return TypedDatum{mapping.field_type, field.value};
}

std::optional<std::string_view> FeatureBinding::format_value(size_t feature_index) {
  const Feature* feature = states_[feature_index].feature;
  if (feature == nullptr) return std::nullopt;
  const std::optional<TypedDatum> datum = get_datum(feature_index);
  if (!datum) return std::nullopt;
  return value_formatter_.format(*datum, is_textual(feature->type) ? feature->type : datum->type);
}

// The result is cached for the row, because several splits on a path may read the same feature.
FeatureValue FeatureBinding::convert_field(size_t feature_index) {
  FeatureState& state = states_[feature_index];
  if (state.cached_row_id == row_id_) return state.cached_value;
  const Feature& feature = *state.feature;
  const FieldMapping& mapping = mappings_[feature_index];
  if (mapping.is_utf8_category && !fields_[mapping.field_index].isnull) {
    const FeatureValue category =
        find_category(feature, get_bytes(fields_[mapping.field_index].value));
    state.cached_row_id = row_id_;
    return state.cached_value = category;
  }
  const std::optional<TypedDatum> datum = get_datum(feature_index);
  state.cached_value = kMissingValue;
  if (datum && !feature.is_categorical) {
    state.cached_value = read_ordered_value(*datum, feature.type);
    const Key key = state.cached_value.key;
    if (const auto range = feature.missing_value_range;
        range && range->min <= key && key <= range->max)
      state.cached_value = kMissingValue;
  } else if (const auto category_text =
                 datum ? value_formatter_.format(*datum, feature.type) : std::nullopt) {
    state.cached_value = find_category(feature, *category_text);
  }
  state.cached_row_id = row_id_;
  return state.cached_value;
}

}  // namespace dtree::pg
