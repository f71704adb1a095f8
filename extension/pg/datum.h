// Reads and builds datums of type text, bytea, jsonb and text[].
//
// The core's strings are always UTF-8, so these functions convert from and to the server encoding.
// A returned string_view points into the argument or into the current memory context.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pg/error_bridge.h"
#include "pg/memory_context.h"

namespace dtree::pg {

// Returns a varlena with its header and without detoasting it, so the bytes may be compressed data
// or a TOAST pointer.
inline std::string_view get_raw_bytes(Datum datum) {
  const char* start = DatumGetPointer(datum);
  return {start, VARSIZE_ANY(start)};
}

// Returns the detoasted contents of a varlena, without its header.
inline std::string_view get_bytes(Datum datum) {
  auto* value = reinterpret_cast<varlena*>(DatumGetPointer(datum));
  if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) [[unlikely]] {
    value = call_postgres([&] { return detoast_attr(value); });
  }
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

// Returns true if the argument at `argument_index` is a Const node in the plan.
inline bool is_constant_argument(FunctionCallInfo fcinfo, int argument_index) {
  Node* call = fcinfo->flinfo->fn_expr;
  return call != nullptr && IsA(call, FuncExpr) &&
         IsA(list_nth(node_cast<FuncExpr>(call)->args, argument_index), Const);
}

std::string_view to_utf8(std::string_view server_text);
std::string_view from_utf8(std::string_view utf8_text);
// Returns a null-terminated copy of `text` in the server encoding.
char* make_c_string(std::string_view text);

inline std::string_view get_utf8_text(Datum datum) { return to_utf8(get_bytes(datum)); }
std::string_view format_jsonb(Datum jsonb);
// Returns the elements of a text[] that are not NULL.
std::vector<std::string> get_text_array(Datum array);

Datum make_bytea_datum(std::string_view bytes);
inline Datum make_text_datum(std::string_view text) { return make_bytea_datum(from_utf8(text)); }
Datum make_jsonb_datum(std::string_view json);
Datum make_text_array_datum(const std::vector<std::string>& elements);

// Adds `message` as a CONTEXT line to the errors that PostgreSQL raises within the scope.
class ScopedErrorContext {
 public:
  explicit ScopedErrorContext(std::string_view message)
      : callback_{error_context_stack,
                  [](void* text) { errcontext("%s", static_cast<char*>(text)); },
                  make_c_string(message)},
        stack_assignment_(error_context_stack, &callback_) {}

 private:
  ErrorContextCallback callback_;
  ScopedAssignment<ErrorContextCallback*> stack_assignment_;
};

}  // namespace dtree::pg
