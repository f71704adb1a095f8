#include "pg/result_type.h"

#include <cmath>

#include "common/byte_io.h"
#include "common/error.h"
#include "data/value_format.h"
#include "pg/datum.h"
#include "pg/literal.h"

namespace dtree::pg {

ResultType::ResultType(FunctionCallInfo fcinfo, int argument_index)
    : type_(get_fn_expr_argtype(fcinfo->flinfo, argument_index)),
      column_(describe_column("", type_)) {
  if (!column_.is_supported) check_text_is_immutable(type_, "result");
  call_postgres([&] {
    base_type_ = getBaseType(type_);
    List* arguments = castNode(FuncExpr, fcinfo->flinfo->fn_expr)->args;
    typmod_ = exprTypmod(static_cast<Node*>(list_nth(arguments, argument_index)));
    get_typlenbyval(type_, &typlen_, &typbyval_);
    Oid input_function_oid = InvalidOid;
    getTypeInputInfo(type_, &input_function_oid, &typioparam_);
    fmgr_info_cxt(input_function_oid, &input_function_, fcinfo->flinfo->fn_mcxt);
  });
}

Datum ResultType::convert_value(double value) {
  if (type_ == FLOAT8OID) return Float8GetDatum(value);
  // A cast from double precision to an integer type also rounds half to even.
  if (is_integer(column_.type)) value = std::rint(value);
  return parse_text(column_.type == ColumnType::kText ? format_float(value)
                                                      : format_decimal(to_shortest_decimal(value)));
}

std::string ResultType::serialize_label(const Column& target, std::string_view label) {
  // A label of another type has no UTC offset, so the result would depend on TimeZone.
  if (column_.type == ColumnType::kTimestampTz && target.type != column_.type) {
    throw Error(ErrorCode::kTypeMismatch, "labels of type {} cannot be returned as {}",
                target.type_name, column_.type_name)
        .with_hint("Request type {}, and cast the result.", target.type_name);
  }
  const Datum datum = parse_text(label);
  if (typbyval_) return std::string(as_bytes(datum));
  return {DatumGetPointer(datum),
          call_postgres([&] { return datumGetSize(datum, false, typlen_); })};
}

Datum ResultType::deserialize_label(std::string_view datum_bytes) const {
  if (typbyval_) return load<Datum>(datum_bytes.data());
  return PointerGetDatum(
      std::memcpy(allocate_in_context(datum_bytes.size()), datum_bytes.data(), datum_bytes.size()));
}

void ResultType::throw_invalid_text(std::string_view text, std::string_view example) const {
  throw Error(ErrorCode::kInvalidText, R"(cannot convert the prediction "{}" to type {})",
              truncate_text(text), column_.type_name)
      .with_detail("The conversion must not depend on session settings, so it needs {}.", example)
      .with_hint("Request type text, and cast the result.");
}

// The input functions of money and of the date and time types read session settings, which an
// immutable function must not. Money is therefore converted from numeric, and the others are called
// only for text that means the same in any session.
Datum ResultType::parse_text(std::string_view text) {
  const ScopedErrorContext error_context("converting the prediction to the requested type");
  const ColumnType type = column_.type;
  if (base_type_ == TIMETZOID && !is_time_with_offset(text))
    throw_invalid_text(text, "a time with its offset, such as 14:30+02");
  if (is_ordered(type) && (type == ColumnType::kMoney || !is_number(type))) {
    const std::optional<TypedDatum> value = parse_literal(type, text);
    if (!value) throw_invalid_text(text, get_example_literal(type));
    if (type == ColumnType::kMoney) return convert_to_money(value->datum);
  }
  const ScopedAssignment interval_style(IntervalStyle, INTSTYLE_POSTGRES);
  const ScopedAssignment array_nulls(Array_nulls, true);
  char* c_string = make_c_string(text);
  return call_postgres(
      [&] { return InputFunctionCall(&input_function_, c_string, typioparam_, typmod_); });
}

// Training reads money as an integer count of hundredths regardless of lc_monetary. This is the
// exact inverse.
Datum ResultType::convert_to_money(Datum numeric) const {
  return call_postgres([&] {
    const Datum hundredths = DirectFunctionCall1(
        numeric_int8,
        DirectFunctionCall2(numeric_mul, numeric, NumericGetDatum(int64_to_numeric(100))));
    if (type_ != base_type_) domain_check(hundredths, false, type_, nullptr, nullptr);
    return hundredths;
  });
}

}  // namespace dtree::pg
