// Matches a model's features to the fields of a row type, and reads those fields as FeatureValues.
//
// Matching happens once for each pair of model and RowShape. Each row is then passed to load_row.
// A typed field is converted only when it is read. Fields that must be parsed (JSON keys and
// untyped literals) are parsed in load_row, so that an invalid one raises its error whichever path
// the row takes through the trees.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/dictionary.h"
#include "model/model.h"
#include "pg/typed_datum.h"
#include "predict/tree_predictor.h"

namespace dtree::pg {

// How a row's fields are matched to features. kUnknown is a record with the fields f1, f2, ...,
// which may or may not come from ROW(...).
enum class RowForm : uint8_t { kByName, kByPosition, kJson, kUnknown };

// The names and types of a row's fields. A JSON row has no columns.
class RowShape {
 public:
  // The number of columns that have a given name, and the index of the last one.
  struct NameMatches {
    uint32_t count = 0;
    uint32_t last_index = 0;
  };

  explicit RowShape(RowForm row_form = RowForm::kByName, std::vector<RowColumn> row_columns = {});

  NameMatches find_columns(std::string_view name) const {
    const std::optional<uint32_t> code = names_.find(name);
    return code ? matches_by_code_[*code] : NameMatches{};
  }

  RowForm form;
  std::vector<RowColumn> columns;

 private:
  Dictionary names_;
  std::vector<NameMatches> matches_by_code_;  // The index is the name's code in names_.
};

// This class is the RowReader of predict/predictor.h.
class FeatureBinding {
 public:
  // Calls bind_required for each of `used_feature_indices`. `model` must outlive the binding.
  FeatureBinding(const Model& model, std::span<const size_t> used_feature_indices,
                 const RowShape& shape);

  // Makes `feature` readable under `feature_index`. The index after the model's last feature is
  // reserved for the target. Throws if `shape` lacks the column, or has it in an incompatible type.
  void bind_required(size_t feature_index, const Feature& feature, const RowShape& shape);
  // Works like bind_required, but leaves the feature unbound if `shape` has no compatible column.
  void bind_optional(size_t feature_index, const Feature& feature, const RowShape& shape);

  // `fields` must stay valid while the row is read.
  void load_row(const NullableDatum* fields) {
    fields_ = fields;
    ++row_id_;
    for (const size_t feature_index : parsed_feature_indices_) parse_field(feature_index);
  }

  // Returns true if the loaded row has a column or JSON key with the name of `column`.
  bool has_column(const Column& column, const RowShape& shape) const;

  FeatureValue operator()(size_t feature_index) {
    const FieldMapping& mapping = mappings_[feature_index];
    if (!mapping.is_raw) return convert_field(feature_index);
    const NullableDatum field = fields_[mapping.field_index];
    return field.isnull ? kMissingValue
                        : read_ordered_value({mapping.field_type, field.value}, mapping.field_type);
  }

  // Writes the values of features of type real to `reals`, with NaN for a missing value.
  void read_reals(std::span<const uint32_t> feature_indices, float* reals) {
    const FieldMapping* mappings = mappings_.data();
    const NullableDatum* fields = fields_;
    for (const uint32_t feature_index : feature_indices) {
      if (mappings[feature_index].is_raw) [[likely]] {
        // NULL sets all bits, which is a NaN.
        const NullableDatum& field = fields[mappings[feature_index].field_index];
        *reals++ = std::bit_cast<float>(DatumGetInt32(field.value) | -int32_t{field.isnull});
      } else {
        const FeatureValue feature_value = convert_field(feature_index);
        *reals++ = feature_value.is_missing ? NAN : decode_real_key(feature_value.key);
      }
    }
  }

  // These two functions satisfy HasRawFields.
  std::optional<uint32_t> find_raw_field(size_t feature_index) const {
    const FieldMapping& mapping = mappings_[feature_index];
    return mapping.is_raw ? std::optional(mapping.field_index) : std::nullopt;
  }
  const RawField* get_raw_fields() const {
    static_assert(sizeof(NullableDatum) == sizeof(RawField) &&
                  offsetof(NullableDatum, isnull) == offsetof(RawField, is_null));
    static_assert(MaxTupleAttributeNumber <= TreePredictor::kMaxFieldCount);
    return reinterpret_cast<const RawField*>(fields_);
  }

  // Returns the feature's datum before conversion, or nullopt for NULL.
  std::optional<TypedDatum> get_datum(size_t feature_index) const;
  // Returns that datum as canonical text, which is valid until the next call. Returns nullopt if it
  // is NULL or NaN, or if the feature is not bound.
  std::optional<std::string_view> format_value(size_t feature_index);

 private:
  // The part of a feature's binding that the fast path reads.
  struct FieldMapping {
    uint32_t field_index = 0;
    ColumnType field_type = ColumnType::kText;
    bool is_utf8_category = false;  // The field's bytes are the category's canonical text.

    // The field is read without conversion: it has the feature's type, which is ordered and is not
    // numeric, and the feature has no missing_value_range.
    bool is_raw = false;
  };

  enum class FieldKind : uint8_t {
    kTyped,     // The field has a type that is compatible with the feature's.
    kLiteral,   // The field is a string literal of type "unknown".
    kJsonKey,   // The field is a member of a JSON object.
    kNullOnly,  // `SELECT NULL AS age` has type text, so a text field is accepted while it is NULL.
  };

  struct FeatureState {
    const Feature* feature = nullptr;  // This is null while the feature is not bound.
    FieldKind field_kind = FieldKind::kTyped;
    bool is_optional = false;
    std::string json_key;  // The key is in the server's encoding.
    std::optional<TypedDatum> parsed_datum;
    FeatureValue cached_value;
    uint64_t cached_row_id = 0;
  };

  void bind_field(size_t feature_index, const Feature& feature, const RowShape& shape,
                  size_t field_index);
  bool accepts_boolean_as_number(const Column& model_column) const {
    return is_imported_model_ && is_number(model_column.type);
  }
  bool is_compatible(const RowColumn& column, const Column& model_column) const;
  void parse_field(size_t feature_index);
  std::optional<TypedDatum> parse_json_field(const FeatureState& state) const;
  FeatureValue convert_field(size_t feature_index);

  RowForm form_;  // This is never kUnknown.
  bool is_imported_model_;

  std::vector<FieldMapping> mappings_;
  std::vector<FeatureState> states_;
  // These are the features whose field_kind is not kTyped.
  std::vector<size_t> parsed_feature_indices_;
  const NullableDatum* fields_ = nullptr;
  uint64_t row_id_ = 0;  // load_row increments this, which invalidates every cached_value.
  ValueFormatter value_formatter_;
};

}  // namespace dtree::pg
