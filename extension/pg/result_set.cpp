#include "pg/result_set.h"

#include <bit>

#include "common/error.h"
#include "common/limits.h"

namespace dtree::pg {

RowSink::RowSink()
    : row_context_(call_postgres([] {
        return AllocSetContextCreateInternal(CurrentMemoryContext, "dtree result row",
                                             ALLOCSET_DEFAULT_SIZES);
      })) {}

ResultSet::ResultSet(FunctionCallInfo fcinfo)
    : result_info_(reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)) {
  call_postgres([&] { init_materialized_srf(fcinfo); });
}

void ResultSet::store_row(Datum* values, bool* nulls) {
  call_postgres(
      [&] { tuplestore_putvalues(result_info_->setResult, result_info_->setDesc, values, nulls); });
}

ResultArray::ResultArray(FunctionCallInfo fcinfo) : array_context_(CurrentMemoryContext) {
  call_postgres([&] {
    const Oid element_type = get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid));
    descriptor_ = lookup_rowtype_tupdesc_copy(element_type, -1);
    array_state_ = initArrayResult(element_type, array_context_, true);
  });
}

void ResultArray::store_row(Datum* values, bool* nulls) {
  HeapTuple tuple = call_postgres([&] { return heap_form_tuple(descriptor_, values, nulls); });
  // PostgreSQL copies the row into a chunk whose size is a power of two, and later into the array.
  // The overhead is the chunk's header and entries in two arrays that double in size when full.
  constexpr size_t kRowOverheadBytes = 16 + 2 * (sizeof(Datum) + sizeof(bool));
  reserved_bytes_ += std::bit_ceil(tuple->t_len) + MAXALIGN(tuple->t_len) + kRowOverheadBytes;
  reservation_.resize(reserved_bytes_);
  call_postgres([&] {
    accumArrayResult(array_state_, HeapTupleGetDatum(tuple), false, descriptor_->tdtypeid,
                     array_context_);
  });
  tuple_bytes_ += tuple->t_len;
  if (tuple_bytes_ <= kMaxOutputBytes) return;
  throw Error(ErrorCode::kLimitExceeded, "the result array would be larger than {} MB",
              kMaxOutputBytes >> 20)
      .with_hint("Round the input values to reduce the number of distinct thresholds.");
}

Datum ResultArray::make_array_datum() const {
  return call_postgres([&] { return makeArrayResult(array_state_, array_context_); });
}

}  // namespace dtree::pg
