// Implements the aggregates train_classifier and train_regressor. The transition function only
// collects rows, and the final function trains the model.
#include "train/train.h"

#include "binding/training_input.h"
#include "io/binary_codec.h"
#include "pg/aggregate_state.h"
#include "pg/literal.h"
#include "pg/scan_projection.h"

namespace dtree::pg {
namespace {

class TrainAggState {
 public:
  // This is nullopt until the group has a row that is not NULL.
  const std::optional<RowCollector>& collector() const { return collector_; }

  void skip_null_rows(uint64_t row_count) {
    if (collector_) {
      collector_->skip_rows(row_count);
    } else {
      pending_null_row_count_ += row_count;
    }
  }

  // `cached_input` is the TrainingInput that this call site created last. Groups usually have the
  // same arguments, so they share it instead of parsing the options again.
  void add_row(Task task, FunctionCallInfo fcinfo, std::shared_ptr<TrainingInput>& cached_input) {
    if (!input_ || !input_->try_read_row(fcinfo)) [[unlikely]] {
      if (!cached_input || !cached_input->try_read_row(fcinfo))
        cached_input = make_tracked_shared<TrainingInput>(task, fcinfo);
      set_or_check_config(cached_input->config());
      input_ = cached_input;
    }
    input_->append_row(*collector_);
  }

  void write(ByteWriter& writer) const {
    writer.write_uint64(pending_null_row_count_);
    writer.write_bytes(collector_ ? collector_->config().serialized_arguments : "");
    if (collector_) collector_->serialize(writer);
  }

  // `cached_config` is the TrainingConfig that this call site created last.
  void merge(ByteReader& reader, std::shared_ptr<const TrainingConfig>& cached_config) {
    skip_null_rows(reader.read_uint64());
    const std::string_view serialized_arguments = reader.read_bytes();
    if (serialized_arguments.empty()) return;
    if (!cached_config || cached_config->serialized_arguments != serialized_arguments) {
      cached_config = make_tracked_shared<TrainingConfig>(
          deserialize_arguments(serialized_arguments), canonicalize_label);
    }
    set_or_check_config(cached_config);
    collector_->merge(reader);
  }

 private:
  // The first call creates the collector. Later calls throw if `config` differs from the first.
  void set_or_check_config(const std::shared_ptr<const TrainingConfig>& config) {
    if (!collector_) {
      collector_.emplace(config).skip_rows(std::exchange(pending_null_row_count_, 0));
      return;
    }
    const TrainingConfig& expected = collector_->config();
    if (expected.serialized_arguments == config->serialized_arguments) return;
    if (expected.target.name != config->target.name) {
      throw make_inconsistent_argument_error(R"(argument "target")")
          .with_detail(R"(The group has both "{}" and "{}".)", expected.target.name,
                       config->target.name);
    }
    if (expected.options.effective_options != config->options.effective_options)
      throw make_inconsistent_argument_error(R"(argument "options")");
    throw make_inconsistent_argument_error(R"(the type of argument "row")");
  }

  std::shared_ptr<TrainingInput> input_;
  std::optional<RowCollector> collector_;
  // This counts the NULL rows that arrive before collector_ exists.
  uint64_t pending_null_row_count_ = 0;
};

// Holds what the transition function shares between all groups.
struct TrainCallSite {
  explicit TrainCallSite(FunctionCallInfo fcinfo) {
    const Oid row_type = get_fn_expr_argtype(fcinfo->flinfo, 1);
    if (!call_postgres([&] { return type_is_rowtype(row_type); }))
      throw_invalid_row_type(row_type, /*is_json_allowed=*/false);
    replace_scan_projection(fcinfo);
  }

  std::shared_ptr<TrainingInput> cached_input;
  uint64_t row_count = 0;
  ProgressReporter progress_reporter;
};

Datum collect_training_row(Task task, FunctionCallInfo fcinfo) {
  constexpr uint64_t kRowsPerProgressCheck = 64;
  auto& state = get_or_create_aggregate_state<TrainAggState>(fcinfo);
  auto& call_site = get_call_site_state<TrainCallSite>(fcinfo, fcinfo);
  if (PG_ARGISNULL(1)) {
    state.skip_null_rows(1);
  } else {
    state.add_row(task, fcinfo, call_site.cached_input);
  }
  if (++call_site.row_count % kRowsPerProgressCheck == 0)
    call_site.progress_reporter.report_rows_read(call_site.row_count);
  return PointerGetDatum(&state);
}

// Sends at most one NOTICE per statement, which lists the columns that training excluded and the
// text columns that appear to hold numbers or dates.
void report_column_problems(FunctionCallInfo fcinfo,
                            const std::vector<ExcludedColumn>& excluded_columns,
                            const std::vector<ExcludedColumn>& mistyped_columns) {
  if ((excluded_columns.empty() && mistyped_columns.empty()) || !is_first_call_in_statement(fcinfo))
    return;
  std::vector<std::string> clauses;
  std::vector<std::string_view> hints;
  if (!excluded_columns.empty()) {
    clauses.push_back("ignores " + format_excluded_columns(excluded_columns));
    hints.emplace_back(R"(To suppress this notice, list the column in option "exclude".)");
    hints.emplace_back(R"(To train on a key column, list it in option "features".)");
  }
  if (!mistyped_columns.empty()) {
    clauses.push_back("treats " + format_excluded_columns(mistyped_columns) + " as categorical");
    hints.emplace_back(
        R"(If a text column holds category codes, list it in option "categorical".)");
  }
  const char* message = make_c_string(fmt::format("dtree {}", fmt::join(clauses, ", and ")));
  const char* hint = make_c_string(fmt::to_string(fmt::join(hints, " ")));
  call_postgres([&] { ereport(NOTICE, errmsg("%s", message), errhint("%s", hint)); });
}

}  // namespace

DTREE_FUNCTION(train_classifier_transfn) {
  return collect_training_row(Task::kClassification, fcinfo);
}
DTREE_FUNCTION(train_regressor_transfn) { return collect_training_row(Task::kRegression, fcinfo); }
DTREE_FUNCTION(train_serialfn) { return serialize_state<TrainAggState>(fcinfo); }

DTREE_FUNCTION(train_combinefn) {
  return combine_states<TrainAggState>(
      fcinfo, get_call_site_state<std::shared_ptr<const TrainingConfig>>(fcinfo));
}

DTREE_FUNCTION(train_finalfn) {
  const auto* state = find_aggregate_state<TrainAggState>(fcinfo);
  if (state == nullptr || !state->collector()) PG_RETURN_NULL();
  // With GROUP BY, a label in option "class_weight" may legitimately be absent from some groups.
  if (is_ungrouped(fcinfo)) check_weighted_labels_occur(*state->collector());

  return run_final_function([&]() -> Datum {
    ProgressReporter progress_reporter;
    ThreadPool thread_pool = make_thread_pool(progress_reporter);
    std::vector<ExcludedColumn> mistyped_columns;
    const std::optional<Model> model =
        train_model(*state->collector(), thread_pool, &mistyped_columns);
    if (!model) PG_RETURN_NULL();
    report_column_problems(fcinfo, model->excluded_columns, mistyped_columns);
    return make_bytea_datum(encode_model(*model));
  });
}

}  // namespace dtree::pg
