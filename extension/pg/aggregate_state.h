// State handling that all of dtree's aggregates share.
//
// An aggregate's state is a C++ object that the aggregate memory context owns, and that SQL sees as
// type internal. For parallel aggregation, the State class provides write(ByteWriter&) and
// merge(ByteReader&). The serialfn calls write(). The deserialfn returns those bytes unchanged, and
// the combinefn passes them to merge(), so no temporary State is ever built.
#pragma once

#include <cstddef>
#include <string_view>

#include "common/byte_io.h"
#include "common/error.h"
#include "common/heap_accounting.h"
#include "module.h"
#include "pg/datum.h"
#include "pg/state_transfer.h"

namespace dtree::pg {

// Throws if the function was not called as part of an aggregate.
inline MemoryContext get_aggregate_context(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) != 0) return context;
  throw Error(ErrorCode::kNotSupported, "aggregate function called in non-aggregate context");
}

// Returns the state in the first argument, or null before the first row.
template <typename State>
State* find_aggregate_state(FunctionCallInfo fcinfo) {
  return PG_ARGISNULL(0) ? nullptr : reinterpret_cast<State*>(PG_GETARG_POINTER(0));
}

// Returns the state in the first argument, or creates it. The object counts toward
// dtree.max_memory, because a hash aggregate keeps one for every group.
template <typename State>
State& get_or_create_aggregate_state(FunctionCallInfo fcinfo) {
  if (auto* state = find_aggregate_state<State>(fcinfo)) return *state;
  apply_memory_limit();
  struct TrackedState : State {
    MemoryReservation reservation{sizeof(TrackedState) + sizeof(MemoryContextCallback)};
  };
  return *make_in_context<TrackedState>(get_aggregate_context(fcinfo));
}

// Runs the body of a final function, with all its C++ allocations subject to dtree.max_memory.
template <typename Body>
Datum run_final_function(Body body) {
  apply_memory_limit();
  Datum result = 0;
  run_with_heap_accounting([&] { result = body(); });
  return result;
}

// Implements an aggregate's serialfn.
template <typename State>
Datum serialize_state(FunctionCallInfo fcinfo) {
  get_aggregate_context(fcinfo);
  return send_state(reinterpret_cast<PlanState*>(fcinfo->context)->state, [&](ByteWriter& writer) {
    find_aggregate_state<State>(fcinfo)->write(writer);
  });
}

// Implements an aggregate's combinefn. `merge_args` are passed on to State::merge.
template <typename State, typename... MergeArgs>
Datum combine_states(FunctionCallInfo fcinfo, MergeArgs&... merge_args) {
  auto& state = get_or_create_aggregate_state<State>(fcinfo);
  if (!PG_ARGISNULL(1)) {
    receive_state(PG_GETARG_DATUM(1),
                  [&](ByteReader& reader) { state.merge(reader, merge_args...); });
  }
  return PointerGetDatum(&state);
}

// Returns true the first time that it is called in the statement that runs the aggregate, and false
// afterwards.
bool is_first_call_in_statement(FunctionCallInfo fcinfo);

// Returns true if the aggregate has no GROUP BY and is not used as a window function.
bool is_ungrouped(FunctionCallInfo fcinfo);

// Returns the error for an argument that differs between two rows of one group. `subject` starts
// the message, as in `argument "target"`.
Error make_inconsistent_argument_error(std::string_view subject);

}  // namespace dtree::pg
