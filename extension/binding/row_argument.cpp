#include "binding/row_argument.h"

#include <algorithm>

#include "common/error.h"
#include "common/lru_cache.h"
#include "pg/datum.h"

namespace dtree::pg {
namespace {

RowShape make_expanded_shape(const std::vector<Oid>& types, NullableDatum names) {
  const size_t field_count = types.size();
  const std::vector<std::string> field_names =
      names.isnull ? std::vector<std::string>(field_count) : get_text_array(names.value);
  if (field_names.size() != field_count) {
    throw Error(ErrorCode::kInvalidArgument,
                "argument \"names\" has {} elements, expected {} (one for each field)",
                field_names.size(), field_count);
  }
  std::vector<RowColumn> columns;
  columns.reserve(field_count);
  for (size_t i = 0; i < field_count; ++i) {
    // Adjacent fields often have the same type, and a type lookup is costly in a one-row statement.
    const bool is_same_type_as_previous = i > 0 && types[i] == types[i - 1];
    columns.push_back(is_same_type_as_previous ? columns.back() : describe_column("", types[i]));
    columns.back().name = field_names[i];
  }
  return RowShape(names.isnull ? RowForm::kByPosition : RowForm::kByName, std::move(columns));
}

// Shapes are cached across statements, because a statement may score only one row. A shape with a
// user-defined type is not cached, because that type can be altered.
std::shared_ptr<const RowShape> get_expanded_shape(const std::vector<Oid>& types,
                                                   NullableDatum names) {
  constexpr size_t kShapeCacheBytes = size_t{512} << 10;
  static LruCache<std::string, std::shared_ptr<const RowShape>> cache(kShapeCacheBytes);
  std::string key(as_bytes(types.size()));
  key.append(reinterpret_cast<const char*>(types.data()), types.size() * sizeof(Oid));
  if (!names.isnull) key += get_bytes(names.value);
  if (const auto* cached = cache.find(key)) return *cached;
  auto shape = std::make_shared<const RowShape>(make_expanded_shape(types, names));
  const auto is_built_in = [](Oid type) { return type < FirstGenbkiObjectId; };
  if (std::ranges::all_of(types, is_built_in) && key.size() <= BLCKSZ) {
    // The cache stores the key twice, and the shape stores the names twice.
    cache.emplace(key, 4 * key.size() + sizeof(RowShape) + types.size() * sizeof(RowColumn), shape);
  }
  return shape;
}

}  // namespace

RowArgument RowArgument::from_single_argument(FunctionCallInfo fcinfo, int argument_index) {
  RowArgument row;
  row.argument_index_ = argument_index;
  row.type_ = call_postgres(
      [&] { return getBaseType(get_fn_expr_argtype(fcinfo->flinfo, argument_index)); });
  const bool is_json = row.type_ == JSONBOID || row.type_ == JSONOID || row.type_ == UNKNOWNOID;
  if (!is_json && !call_postgres([&] { return type_is_rowtype(row.type_); }))
    throw_invalid_row_type(row.type_, true);
  row.field_matching_ = call_postgres([&] { return get_field_matching(fcinfo, argument_index); });
  row.shape_ = std::make_shared<const RowShape>(is_json ? RowForm::kJson : RowForm::kByName);
  return row;
}

RowArgument RowArgument::from_expanded_fields(FunctionCallInfo fcinfo, int first_argument_index,
                                              NullableDatum names) {
  RowArgument row;
  row.argument_index_ = first_argument_index;
  row.is_expanded_ = true;
  std::vector<Oid> types;
  for (int i = first_argument_index; i < PG_NARGS(); ++i)
    types.push_back(get_fn_expr_argtype(fcinfo->flinfo, i));
  row.shape_ = get_expanded_shape(types, names);
  return row;
}

// A record is positional only if it comes from ROW(...), whose field names are either erased or f1,
// f2, ...
RowForm RowArgument::get_record_form() const {
  // The planner hook erases the field names of ROW(...); see planner/field_matching.h.
  if (!tuple_reader_.columns().empty() && tuple_reader_.columns()[0].name.empty())
    return RowForm::kByPosition;
  if (!tuple_reader_.is_anonymous() || field_matching_ == FieldMatching::kByName)
    return RowForm::kByName;
  for (size_t i = 0; i < tuple_reader_.columns().size(); ++i) {
    if (tuple_reader_.columns()[i].name != fmt::format("f{}", i + 1)) return RowForm::kByName;
  }
  return field_matching_ == FieldMatching::kByPosition ? RowForm::kByPosition : RowForm::kUnknown;
}

const NullableDatum* RowArgument::read_single_argument(NullableDatum row) {
  if (row.isnull) return nullptr;
  if (shape_->form == RowForm::kJson) return read_json(row.value);
  const bool has_type_changed = tuple_reader_.read_row(row.value);
  if (has_type_changed) {
    shape_ = std::make_shared<const RowShape>(get_record_form(), tuple_reader_.columns());
    // The extra element keeps data() from being null for a row without columns.
    fields_.resize(shape_->columns.size() + 1);
    ++shape_version_;
  }
  for (size_t i = 0; i < shape_->columns.size(); ++i) fields_[i] = tuple_reader_.get_field(i);
  return fields_.data();
}

const NullableDatum* RowArgument::read_json(Datum row) {
  if (type_ == UNKNOWNOID) {
    const std::string_view text = DatumGetCString(row);
    if (text.find('{') == std::string_view::npos) {
      throw Error(ErrorCode::kInvalidText,
                  R"(argument "row" must be a composite value or a JSON object, not "{}")",
                  truncate_text(to_utf8(text)))
          .with_hint(R"(Pass a table's alias without quotes, or an object like '{{"age": 30}}'.)");
    }
  }
  Jsonb* object = call_postgres([&] {
    if (type_ == JSONOID) row = CStringGetDatum(TextDatumGetCString(row));
    return DatumGetJsonbP(type_ == JSONBOID ? row : DirectFunctionCall1(jsonb_in, row));
  });
  if (!JB_ROOT_IS_OBJECT(object)) {
    const std::string_view text = format_jsonb(PointerGetDatum(object));
    if (text == "null") return nullptr;
    throw Error(ErrorCode::kInvalidArgument, R"(argument "row" must be a JSON object, not {})",
                truncate_text(text))
        .with_hint(R"(Pass an object like '{{"age": 30}}'.)");
  }
  fields_.assign(1, {PointerGetDatum(object), false});
  return fields_.data();
}

}  // namespace dtree::pg
