#include "binding/label_argument.h"

#include "common/error.h"
#include "pg/datum.h"
#include "pg/literal.h"
#include "pg/tuple_reader.h"

namespace dtree::pg {
namespace {

// The model stores only the name of an enum, so a type outside the search path is not found.
bool is_enum_value(const Column& target, std::string_view label) {
  const char* type_name = make_c_string(target.type_name);
  const char* value = make_c_string(label);
  return strlen(value) < NAMEDATALEN && call_postgres([&] {
           return SearchSysCacheExists2(ENUMTYPOIDNAME,
                                        ObjectIdGetDatum(TypenameGetTypid(type_name)),
                                        CStringGetDatum(value));
         });
}

// Warns that `label` may be misspelled, with at most one NOTICE per statement. A valid value of a
// boolean or enum target is not reported.
void report_absent_label(const Model& model, const Column& argument, std::string_view label) {
  static TimestampTz last_reported_statement = 0;
  if (model.target.type == ColumnType::kBoolean) return;
  if (model.target.type == ColumnType::kEnum &&
      (argument.type == ColumnType::kEnum || is_enum_value(model.target, label)))
    return;
  const TimestampTz statement_start = GetCurrentStatementStartTimestamp();
  if (std::exchange(last_reported_statement, statement_start) == statement_start) return;
  const char* message = make_c_string(
      fmt::format("the model has no label \"{}\", so its probability is 0", truncate_text(label)));
  const char* labels = make_c_string(format_quoted_list(model.labels.copy_texts()));
  call_postgres([&] {
    ereport(NOTICE, errmsg("%s", message), errdetail("The model's labels are %s.", labels));
  });
}

}  // namespace

LabelArgument::LabelArgument(FunctionCallInfo fcinfo, int argument_index)
    : argument_index_(argument_index),
      type_(get_fn_expr_argtype(fcinfo->flinfo, argument_index)),
      column_(describe_column("", type_)),
      is_constant_(is_constant_argument(fcinfo, argument_index)) {
  if (!column_.is_supported && !column_.is_literal) check_text_is_immutable(type_, "label");
}

std::optional<uint32_t> LabelArgument::read_label_index(FunctionCallInfo fcinfo,
                                                        const Model& model) {
  if (PG_ARGISNULL(argument_index_)) return std::nullopt;
  if (!model.is_classifier()) {
    throw Error(ErrorCode::kInvalidArgument,
                "argument \"label\" needs a classifier, but the model is a regressor")
        .with_hint("Omit argument \"label\".");
  }
  const std::string_view label = format_argument(PG_GETARG_DATUM(argument_index_), model.target);
  if (const auto label_index = model.labels.find(label)) return label_index;
  const std::string canonical_label = canonicalize_label(model.target, label);
  // get_label_index throws for text that is not a value of the target's type.
  if (model.labels.find(canonical_label) || !parse_literal(model.target.type, label))
    return model.get_label_index(canonical_label);
  report_absent_label(model, column_, canonical_label);
  absent_label_ = canonical_label;
  return kAbsentLabel;
}

std::string_view LabelArgument::format_argument(Datum datum, const Column& target) {
  if (column_.is_supported) {
    const ColumnType output_type =
        is_same_family(column_.type, target.type) ? target.type : column_.type;
    return value_formatter_.format({column_.type, datum}, output_type).value_or("NaN");
  }
  // These two settings affect output functions that PostgreSQL nevertheless marks as immutable.
  const ScopedAssignment hexadecimal_bytea(bytea_output, int{BYTEA_OUTPUT_HEX});
  const ScopedAssignment shortest_floats(extra_float_digits, 1);
  return to_utf8(call_postgres([&] {
    Oid output_function = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(type_, &output_function, &is_varlena);
    return OidOutputFunctionCall(output_function, datum);
  }));
}

}  // namespace dtree::pg
