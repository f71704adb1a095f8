// Implements to_text, to_dot, to_svg, to_sql and to_json.
#include "binding/call_site.h"
#include "common/limits.h"
#include "common/memory.h"
#include "io/model_json.h"
#include "io/sql_export.h"
#include "io/text_export.h"
#include "module.h"
#include "plot/tree_pictures.h"

namespace dtree::pg {
namespace {

// The SQL arguments are (model, tree, max_depth). A NULL tree means the first, and a NULL max_depth
// means no limit.
template <typename WriteTree>
Datum export_tree(FunctionCallInfo fcinfo, WriteTree write_tree) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  TextWriter writer;
  write_tree(loaded_model->formatter,
             loaded_model->model.get_tree(PG_ARGISNULL(1) ? 0 : PG_GETARG_INT32(1)),
             PG_ARGISNULL(2) ? kMaxDepth : PG_GETARG_INT32(2), writer);
  return make_text_datum(writer.text());
}

}  // namespace

DTREE_FUNCTION(to_text) { return export_tree(fcinfo, write_text); }
DTREE_FUNCTION(to_dot) { return export_tree(fcinfo, write_dot); }
DTREE_FUNCTION(to_svg) { return export_tree(fcinfo, write_svg); }

DTREE_FUNCTION(to_sql) {
  const auto loaded_model = load_model(PG_GETARG_DATUM(0));
  std::optional<uint32_t> label_index;
  if (PG_NARGS() > 1)
    label_index = LabelArgument(fcinfo, 1).read_label_index(fcinfo, loaded_model->model);
  if (label_index == kAbsentLabel) return make_text_datum("'0'::float8");
  TextWriter writer;
  write_sql(loaded_model->formatter, label_index, writer);
  return make_text_datum(writer.text());
}

DTREE_FUNCTION(to_json) {
  // This approximates the memory that jsonb_in allocates for each byte of its input.
  constexpr size_t kJsonbBytesPerTextByte = 12;
  TextWriter writer;
  write_model_json(load_model(PG_GETARG_DATUM(0))->model, writer);
  apply_memory_limit();
  const MemoryReservation reservation(writer.text().size() * kJsonbBytesPerTextByte);
  return make_jsonb_datum(writer.text());
}

}  // namespace dtree::pg
