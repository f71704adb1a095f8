// Implements the aggregates entropy, gini, information_gain and split_curve. Each counts (feature
// value, label) pairs in a ContingencyTable, and computes its result in the final function.
#include "data/value_format.h"
#include "metrics/split_curve.h"
#include "pg/aggregate_state.h"
#include "pg/result_set.h"
#include "pg/tuple_reader.h"
#include "pg/typed_datum.h"

namespace dtree::pg {
namespace {

struct StatisticsAggState {
  ContingencyTable table;
  // Only split_curve sets these two members.
  ColumnType feature_type = ColumnType::kText;
  std::optional<Criterion> criterion;

  void set_or_check_criterion(Criterion new_criterion) {
    if (criterion && *criterion != new_criterion) {
      throw make_inconsistent_argument_error(R"(argument "criterion")")
          .with_detail(R"(The group has both "{}" and "{}".)", get_name(*criterion),
                       get_name(new_criterion));
    }
    criterion = new_criterion;
  }

  // The criterion is written as its enum value plus 1, or as 0 if it is not set.
  void write(ByteWriter& writer) const {
    writer.write_uint64(static_cast<uint64_t>(feature_type));
    writer.write_uint64(criterion ? 1 + static_cast<uint64_t>(*criterion) : 0);
    table.write(writer);
  }

  void merge(ByteReader& reader) {
    const auto other_feature_type = static_cast<ColumnType>(reader.read_uint64());
    if (const uint64_t encoded_criterion = reader.read_uint64(); encoded_criterion > 0) {
      feature_type = other_feature_type;
      set_or_check_criterion(static_cast<Criterion>(encoded_criterion - 1));
    }
    table.merge(reader);
  }
};

// Encodes one argument of any supported type as bytes that are equal exactly when the values are.
// The bytes are valid until the next call. The result is nullopt for NULL and NaN.
class ArgumentEncoder {
 public:
  ArgumentEncoder(FunctionCallInfo fcinfo, int argument_index, std::string_view argument_name)
      : argument_index_(argument_index),
        column_(describe_column(std::string(argument_name),
                                get_fn_expr_argtype(fcinfo->flinfo, argument_index))) {
    if (!column_.is_supported)
      throw_type_error("Pass a column name without quotes. Cast other types to text or a number.");
  }

  ColumnType type() const { return column_.type; }

  [[noreturn]] void throw_type_error(std::string_view hint) const {
    throw Error(ErrorCode::kTypeMismatch, R"(argument "{}" cannot have type {})", column_.name,
                column_.type_name)
        .with_hint("{}", hint);
  }

  // Returns the bytes of the Key that the value has after conversion to `as_type`.
  std::optional<std::string_view> encode_key(FunctionCallInfo fcinfo, ColumnType as_type) {
    if (PG_ARGISNULL(argument_index_)) return std::nullopt;
    feature_value_ = read_ordered_value({type(), PG_GETARG_DATUM(argument_index_)}, as_type);
    if (feature_value_.is_missing) return std::nullopt;
    return as_bytes(feature_value_.key);
  }

  // A numeric is encoded as text, because its Key keeps only 16 digits.
  std::optional<std::string_view> encode_value(FunctionCallInfo fcinfo) {
    if (is_ordered(type()) && type() != ColumnType::kNumeric) return encode_key(fcinfo, type());
    if (PG_ARGISNULL(argument_index_)) return std::nullopt;
    if (type() == ColumnType::kBoolean)
      return std::string_view(&"ft"[PG_GETARG_BOOL(argument_index_)], 1);
    return value_formatter_.format({type(), PG_GETARG_DATUM(argument_index_)}, type());
  }

 private:
  const int argument_index_;
  const RowColumn column_;
  FeatureValue feature_value_;
  ValueFormatter value_formatter_;
};

struct FeatureLabelEncoders {
  explicit FeatureLabelEncoders(FunctionCallInfo fcinfo)
      : feature(fcinfo, 1, "feature"), label(fcinfo, 2, "label") {}

  ArgumentEncoder feature;
  ArgumentEncoder label;
};

Criterion parse_criterion_argument(FunctionCallInfo fcinfo) {
  if (PG_NARGS() < 4 || PG_ARGISNULL(3)) return Criterion::kGini;
  const std::string_view name = get_utf8_text(PG_GETARG_DATUM(3));
  for (const Criterion criterion :
       {Criterion::kGini, Criterion::kEntropy, Criterion::kSquaredError}) {
    if (name == get_name(criterion)) return criterion;
  }
  throw Error(ErrorCode::kInvalidArgument, R"(invalid value for argument "criterion": "{}")",
              truncate_text(name))
      .with_hint(R"(Valid values are "gini", "entropy" and "squared_error".)");
}

// Returns `compute_result(state)`, or NULL if no row was counted.
template <typename ComputeResult>
Datum finalize_statistic(FunctionCallInfo fcinfo, ComputeResult compute_result) {
  const auto* state = find_aggregate_state<StatisticsAggState>(fcinfo);
  if (state == nullptr || state->table.size() == 0) PG_RETURN_NULL();
  return run_final_function([&] { return compute_result(*state); });
}

Datum finalize_impurity(FunctionCallInfo fcinfo, Criterion criterion) {
  return finalize_statistic(fcinfo, [&](const StatisticsAggState& state) {
    return Float8GetDatum(compute_label_impurity(state.table, criterion));
  });
}

}  // namespace

// The aggregates entropy and gini share this transition function.
DTREE_FUNCTION(impurity_transfn) {
  auto& state = get_or_create_aggregate_state<StatisticsAggState>(fcinfo);
  auto& encoder = get_call_site_state<ArgumentEncoder>(fcinfo, fcinfo, 1, "label");
  if (const auto label = encoder.encode_value(fcinfo)) state.table.add("", *label);
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(information_gain_transfn) {
  auto& state = get_or_create_aggregate_state<StatisticsAggState>(fcinfo);
  auto& encoders = get_call_site_state<FeatureLabelEncoders>(fcinfo, fcinfo);
  if (const auto label = encoders.label.encode_value(fcinfo)) {
    // Missing values form a separate branch. The single byte 0xFF is neither valid UTF-8 nor a Key.
    state.table.add(encoders.feature.encode_value(fcinfo).value_or("\xFF"), *label);
  }
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(split_curve_transfn) {
  auto& state = get_or_create_aggregate_state<StatisticsAggState>(fcinfo);
  auto& encoders = get_call_site_state<FeatureLabelEncoders>(fcinfo, fcinfo);
  state.feature_type = encoders.feature.type();
  if (!is_ordered(state.feature_type))
    encoders.feature.throw_type_error("For a categorical feature, use dtree.information_gain.");
  state.set_or_check_criterion(parse_criterion_argument(fcinfo));
  const bool is_regression = state.criterion == Criterion::kSquaredError;
  if (is_regression && !is_number(encoders.label.type()))
    encoders.label.throw_type_error(R"(Criterion "squared_error" needs a number as the label.)");
  const auto label = is_regression ? encoders.label.encode_key(fcinfo, ColumnType::kDouble)
                                   : encoders.label.encode_value(fcinfo);
  if (!label) return PointerGetDatum(&state);
  if (is_regression) check_target("label", decode_double_key(load<Key>(label->data())));
  state.table.add(encoders.feature.encode_key(fcinfo, state.feature_type).value_or(""), *label);
  return PointerGetDatum(&state);
}

DTREE_FUNCTION(statistics_serialfn) { return serialize_state<StatisticsAggState>(fcinfo); }
DTREE_FUNCTION(statistics_combinefn) { return combine_states<StatisticsAggState>(fcinfo); }
DTREE_FUNCTION(entropy_finalfn) { return finalize_impurity(fcinfo, Criterion::kEntropy); }
DTREE_FUNCTION(gini_finalfn) { return finalize_impurity(fcinfo, Criterion::kGini); }

DTREE_FUNCTION(information_gain_finalfn) {
  return finalize_statistic(fcinfo, [](const StatisticsAggState& state) {
    return Float8GetDatum(compute_information_gain(state.table));
  });
}

DTREE_FUNCTION(split_curve_finalfn) {
  return finalize_statistic(fcinfo, [&](const StatisticsAggState& state) {
    ResultArray result(fcinfo);
    const auto add_point = [&](const SplitCurvePoint& point) {
      result.add_row(format_threshold(state.feature_type, point.threshold),
                     static_cast<int64_t>(point.left_row_count),
                     static_cast<int64_t>(point.right_row_count), point.impurity, point.gain);
    };
    compute_split_curve(state.table, state.feature_type, state.criterion.value_or(Criterion::kGini),
                        add_point);
    return result.make_array_datum();
  });
}

}  // namespace dtree::pg
