// Maps PostgreSQL types to the core's column types, and deforms composite datums into columns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/column.h"
#include "pg/error_bridge.h"

namespace dtree::pg {

// Looks up `type` in the catalog. A domain is treated as its base type.
RowColumn describe_column(std::string name, Oid type);

// Throws the error for an argument "row" whose `type` is not composite.
[[noreturn]] void throw_invalid_row_type(Oid type, bool is_json_allowed);

// Deforms composite datums, whose row type may change from one to the next. Column indices skip
// dropped columns.
class TupleReader {
 public:
  // Deforms `row`, and returns true if its type differs from that of the previous row.
  bool read_row(Datum row);

  const std::vector<RowColumn>& columns() const { return columns_; }
  bool is_anonymous() const { return type_ == RECORDOID; }

  // These are indexed by column. Pass-by-reference values point into the row.
  const Datum* values() const { return values_.data(); }
  const bool* nulls() const { return reinterpret_cast<const bool*>(nulls_.data()); }
  NullableDatum get_field(size_t column_index) const {
    return {values()[column_index], nulls()[column_index]};
  }

 private:
  bool matches_descriptor(HeapTupleHeader row) const;
  void load_descriptor(HeapTupleHeader row);

  Oid type_ = InvalidOid;
  int32 typmod_ = -1;
  // A table can be altered between two calls from PL/pgSQL, which changes the tupDesc_identifier of
  // its type cache entry. An anonymous record has no entry.
  const TypeCacheEntry* type_cache_entry_ = nullptr;
  uint64 descriptor_identifier_ = 0;

  std::unique_ptr<TupleDescData, decltype(&FreeTupleDesc)> descriptor_{nullptr, FreeTupleDesc};
  std::vector<RowColumn> columns_;
  // This maps a column index to its index in descriptor_, which includes dropped columns.
  std::vector<int> attribute_indices_;
  std::vector<Datum> values_;
  std::vector<char> nulls_;
};

}  // namespace dtree::pg
