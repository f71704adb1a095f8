// Implements from_json, from_xgboost and from_lightgbm.
#include "io/lightgbm.h"
#include "io/model_json.h"
#include "io/xgboost.h"
#include "module.h"
#include "pg/datum.h"
#include "pg/literal.h"

namespace dtree::pg {
namespace {

// The SQL arguments are (model, options). `get_contents` is get_utf8_text for a model of type text,
// and get_bytes for one of type bytea.
Datum run_importer(FunctionCallInfo fcinfo, std::string_view (*get_contents)(Datum),
                   std::string (*importer)(std::string_view contents, std::string_view options)) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  apply_memory_limit();
  return make_bytea_datum(importer(get_contents(PG_GETARG_DATUM(0)),
                                   PG_ARGISNULL(1) ? "{}" : format_jsonb(PG_GETARG_DATUM(1))));
}

}  // namespace

DTREE_FUNCTION(from_json) {
  apply_memory_limit();
  const auto parse_value = [](const Column& column, std::string_view text) {
    return read_ordered_value(read_literal(column, text), column.type);
  };
  return make_bytea_datum(parse_model_json(format_jsonb(PG_GETARG_DATUM(0)), parse_value));
}

DTREE_FUNCTION(from_xgboost) { return run_importer(fcinfo, get_utf8_text, import_xgboost); }
DTREE_FUNCTION(from_xgboost_binary) { return run_importer(fcinfo, get_bytes, import_xgboost); }
DTREE_FUNCTION(from_lightgbm) { return run_importer(fcinfo, get_utf8_text, import_lightgbm); }

}  // namespace dtree::pg
