#include "pg/tuple_reader.h"

#include <algorithm>
#include <array>

#include "common/error.h"
#include "pg/datum.h"

namespace dtree::pg {
namespace {

constexpr auto kBuiltInTypes = std::to_array<std::pair<Oid, ColumnType>>({
    {INT2OID, ColumnType::kSmallInt},
    {INT4OID, ColumnType::kInteger},
    {INT8OID, ColumnType::kBigInt},
    {FLOAT4OID, ColumnType::kReal},
    {FLOAT8OID, ColumnType::kDouble},
    {NUMERICOID, ColumnType::kNumeric},
    {MONEYOID, ColumnType::kMoney},
    {DATEOID, ColumnType::kDate},
    {TIMESTAMPOID, ColumnType::kTimestamp},
    {TIMESTAMPTZOID, ColumnType::kTimestampTz},
    {TIMEOID, ColumnType::kTime},
    {INTERVALOID, ColumnType::kInterval},
    {BOOLOID, ColumnType::kBoolean},
    {TEXTOID, ColumnType::kText},
    {VARCHAROID, ColumnType::kText},
    {BPCHAROID, ColumnType::kChar},
    {UUIDOID, ColumnType::kUuid},
});

struct TypeCatalogInfo {
  Oid base_type;
  const char* name;
  bool is_enum;
  bool is_citext;
};

TypeCatalogInfo look_up_type(Oid type) {
  const Oid base_type = getBaseType(type);
  HeapTuple type_tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(base_type));
  if (!HeapTupleIsValid(type_tuple)) elog(ERROR, "cache lookup failed for type %u", base_type);
  const auto* type_form = reinterpret_cast<Form_pg_type>(GETSTRUCT(type_tuple));
  // The name is stored in the model, so it must not depend on search_path. format_type_be may
  // schema-qualify a user-defined type, and is therefore used only for built-in ones.
  const char* name = pstrdup(NameStr(type_form->typname));
  const TypeCatalogInfo type_info{
      base_type,
      base_type < FirstGenbkiObjectId && base_type != UNKNOWNOID ? format_type_be(base_type) : name,
      type_form->typtype == TYPTYPE_ENUM,
      type_form->typtype == TYPTYPE_BASE && type_form->typlen == -1 && strcmp(name, "citext") == 0};
  ReleaseSysCache(type_tuple);
  return type_info;
}

bool is_generated_by_sequence(Relation table, const FormData_pg_attribute& attribute) {
  if (attribute.attidentity != '\0') return true;
  if (!attribute.atthasdef) return false;
  auto* default_expr = strip_implicit_coercions(build_column_default(table, attribute.attnum));
  return default_expr != nullptr && IsA(default_expr, FuncExpr) &&
         reinterpret_cast<FuncExpr*>(default_expr)->funcid == F_NEXTVAL;
}

bool is_identity_or_serial(Oid table_oid, int attribute_index) {
  Relation table = relation_open(table_oid, AccessShareLock);
  const bool result =
      attribute_index < table->rd_att->natts &&
      is_generated_by_sequence(table, *TupleDescAttr(table->rd_att, attribute_index));
  relation_close(table, AccessShareLock);
  return result;
}

}  // namespace

RowColumn describe_column(std::string name, Oid type) {
  const TypeCatalogInfo type_info = call_postgres([&] { return look_up_type(type); });
  RowColumn column{{std::move(name), ColumnType::kText, std::string(to_utf8(type_info.name))}};
  const auto* built_in =
      std::ranges::find(kBuiltInTypes, type_info.base_type, &std::pair<Oid, ColumnType>::first);
  if (built_in != kBuiltInTypes.end()) {
    column.type = built_in->second;
  } else if (type_info.is_enum) {
    column.type = ColumnType::kEnum;
  } else {
    column.is_supported = type_info.is_citext;
  }
  column.is_literal = type_info.base_type == UNKNOWNOID;
  return column;
}

void throw_invalid_row_type(Oid type, bool is_json_allowed) {
  if (type == UNKNOWNOID) {
    throw Error(ErrorCode::kTypeMismatch,
                R"(argument "row" must be of a composite type, not a string literal)")
        .with_hint("Put the table into FROM, and pass its name or alias without quotes.");
  }
  throw Error(ErrorCode::kTypeMismatch, R"(argument "row" must be of a composite type, not {})",
              describe_column("", type).type_name)
      .with_hint("Pass a whole row as alias.*, since a bare name can also mean a column.{}",
                 is_json_allowed ? " Cast JSON text to jsonb." : "");
}

bool TupleReader::read_row(Datum row) {
  // Detoasting can raise an error. So can heap_deform_tuple in newer versions, if the row's type
  // was altered after the row was built. In the common case, both share one call_postgres.
  HeapTupleHeader header = nullptr;
  const auto deform_tuple = [&] {
    HeapTupleData tuple{HeapTupleHeaderGetDatumLength(header), {}, InvalidOid, header};
    heap_deform_tuple(&tuple, descriptor_.get(), values_.data(),
                      reinterpret_cast<bool*>(nulls_.data()));
  };
  const bool has_type_changed = call_postgres([&] {
    header = DatumGetHeapTupleHeader(row);
    if (!matches_descriptor(header)) return true;
    deform_tuple();
    return false;
  });
  if (has_type_changed) {
    load_descriptor(header);
    call_postgres(deform_tuple);
  }
  // If the type has dropped columns, move each value from its attribute index to its column index.
  if (attribute_indices_.size() < values_.size()) {
    for (size_t i = 0; i < attribute_indices_.size(); ++i) {
      values_[i] = values_[attribute_indices_[i]];
      nulls_[i] = nulls_[attribute_indices_[i]];
    }
  }
  return has_type_changed;
}

bool TupleReader::matches_descriptor(HeapTupleHeader row) const {
  return HeapTupleHeaderGetTypeId(row) == type_ && HeapTupleHeaderGetTypMod(row) == typmod_ &&
         (type_cache_entry_ == nullptr ||
          type_cache_entry_->tupDesc_identifier == descriptor_identifier_);
}

void TupleReader::load_descriptor(HeapTupleHeader row) {
  // If this function throws, the invalid type_ makes the next row load the descriptor again.
  type_ = InvalidOid;
  const Oid type = HeapTupleHeaderGetTypeId(row);
  typmod_ = HeapTupleHeaderGetTypMod(row);
  TupleDesc descriptor = call_postgres([&] { return lookup_rowtype_tupdesc_copy(type, typmod_); });
  {
    // descriptor_ frees this copy, so it must not be in a context that could be reset first.
    const ScopedAssignment context_switch(CurrentMemoryContext, TopMemoryContext);
    descriptor_.reset(call_postgres([&] { return CreateTupleDescCopyConstr(descriptor); }));
  }
  type_cache_entry_ =
      type == RECORDOID ? nullptr
                        : call_postgres([&] { return lookup_type_cache(type, TYPECACHE_TUPDESC); });
  if (type_cache_entry_ != nullptr) descriptor_identifier_ = type_cache_entry_->tupDesc_identifier;

  values_.resize(descriptor->natts);
  nulls_.resize(descriptor->natts);
  columns_.clear();
  attribute_indices_.clear();
  for (int i = 0; i < descriptor->natts; ++i) {
    const FormData_pg_attribute& attribute = *TupleDescAttr(descriptor, i);
    if (attribute.attisdropped) continue;
    RowColumn column =
        describe_column(std::string(to_utf8(NameStr(attribute.attname))), attribute.atttypid);
    column.is_serial =
        type_cache_entry_ != nullptr && is_integer(column.type) &&
        call_postgres([&] { return is_identity_or_serial(type_cache_entry_->typrelid, i); });
    columns_.push_back(std::move(column));
    attribute_indices_.push_back(i);
  }
  type_ = type;
}

}  // namespace dtree::pg
