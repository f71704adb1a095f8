// PostgreSQL evaluates a whole-row reference by deforming the stored tuple into columns and forming
// a new tuple from them (ExecEvalWholeRowVar). That costs more than everything the aggregate then
// does with the row, and the planner has no hook for rewriting an aggregate's argument. This file
// therefore modifies the running executor instead:
//
// 1. On the aggregate's first row, replace_scan_projection checks that the Agg node's child is a
//    scan of a heap table, and that its target list has only user columns and whole-row references.
// 2. It points the scan's ps_ProjInfo at a copy whose evalfunc is project_stored_tuple.
// 3. For each later row, project_stored_tuple fills the result slot. A whole-row reference becomes
//    one memcpy of the stored tuple, which already has the layout of a composite datum.
//
// For example, in `SELECT g, dtree.train_classifier(t, 'y') FROM t GROUP BY g` with a hash
// aggregate, the scan's target list is (g, t). If g is the third column, attribute_numbers is
// {3, 0}.
//
// A stored tuple is not a valid composite datum if it predates an ADD COLUMN or has out-of-line
// (TOAST) values. Such tuples go through the original projection.
//
// The replacement lives in the query's memory context and changes only PlanState nodes, so it never
// affects a cached plan. Nothing here has a destructor, so PostgreSQL errors may pass through.
#include "pg/scan_projection.h"

#include <span>

#include "module.h"

namespace dtree::pg {
namespace {

struct StoredTupleProjection {
  ProjectionInfo projection_info;
  ExprState* original_state;
  // There is one attribute number for each target list entry. InvalidAttrNumber means the whole
  // row.
  std::span<AttrNumber> attribute_numbers;
};

// This is an ExprStateEvalFunc. A projection writes to `state->resultslot`, and its return value is
// unused.
Datum project_stored_tuple(ExprState* state, ExprContext* context, bool* is_null) {
  const auto& projection = *static_cast<const StoredTupleProjection*>(state->evalfunc_private);
  TupleTableSlot* scan_slot = context->ecxt_scantuple;
  HeapTuple tuple = ExecFetchSlotHeapTuple(scan_slot, false, nullptr);
  const bool lacks_added_columns =
      HeapTupleHeaderGetNatts(tuple->t_data) != scan_slot->tts_tupleDescriptor->natts;
  if (lacks_added_columns || HeapTupleHasExternal(tuple)) {
    return projection.original_state->evalfunc(projection.original_state, context, is_null);
  }
  // A heap page is filled from its end, so the next tuples of the scan are at lower addresses.
  __builtin_prefetch(reinterpret_cast<const char*>(tuple->t_data) - 512);
  __builtin_prefetch(reinterpret_cast<const char*>(tuple->t_data) - 576);
  Datum* result_value = state->resultslot->tts_values;
  bool* result_is_null = state->resultslot->tts_isnull;
  for (const AttrNumber attribute_number : projection.attribute_numbers) {
    *result_is_null = false;
    *result_value++ = attribute_number == InvalidAttrNumber
                          ? heap_copy_tuple_as_datum(tuple, scan_slot->tts_tupleDescriptor)
                          : slot_getattr(scan_slot, attribute_number, result_is_null);
    ++result_is_null;
  }
  return 0;
}

bool is_heap_scan(PlanState* node) {
  return (IsA(node, SeqScanState) || IsA(node, SampleScanState) || IsA(node, IndexScanState) ||
          IsA(node, BitmapHeapScanState)) &&
         TTS_IS_BUFFERTUPLE(reinterpret_cast<ScanState*>(node)->ss_ScanTupleSlot);
}

// Leaves `scan` unchanged if another aggregate has already replaced its projection, or if its
// target list has an expression, a system column or a whole row of a type other than the table's.
void install_stored_tuple_projection(ScanState& scan) {
  ProjectionInfo* original = scan.ps.ps_ProjInfo;
  if (original == nullptr || original->pi_state.evalfunc == project_stored_tuple) return;
  List* target_list = scan.ps.plan->targetlist;
  const size_t entry_count = list_length(target_list);
  MemoryContext context = scan.ps.state->es_query_cxt;
  auto* attribute_numbers =
      static_cast<AttrNumber*>(MemoryContextAlloc(context, entry_count * sizeof(AttrNumber)));
  for (int i = 0; i < list_length(target_list); ++i) {
    const auto* var = node_cast<Var>(node_cast<TargetEntry>(list_nth(target_list, i))->expr);
    if (!IsA(var, Var) || var->varattno < 0 ||
        (var->varattno == InvalidAttrNumber &&
         var->vartype != scan.ss_currentRelation->rd_rel->reltype))
      return;
    attribute_numbers[i] = var->varattno;
  }
  auto* projection = new (MemoryContextAlloc(context, sizeof(StoredTupleProjection)))
      StoredTupleProjection{*original, &original->pi_state, {attribute_numbers, entry_count}};
  projection->projection_info.pi_state.evalfunc = project_stored_tuple;
  projection->projection_info.pi_state.evalfunc_private = projection;
  scan.ps.ps_ProjInfo = &projection->projection_info;
  elog(DEBUG1, "dtree reads stored tuples of \"%s\"",
       RelationGetRelationName(scan.ss_currentRelation));
}

}  // namespace

void replace_scan_projection(FunctionCallInfo fcinfo) {
  if (!enable_scan_projection || fcinfo->context == nullptr || !IsA(fcinfo->context, AggState))
    return;
  auto* agg_state = node_cast<AggState>(fcinfo->context);
  const bool is_transition_call =
      agg_state->curperagg == nullptr && agg_state->curpertrans != nullptr;
  PlanState* child = outerPlanState(agg_state);
  if (!is_transition_call || !is_heap_scan(child)) return;
  call_postgres([&] { install_stored_tuple_projection(*node_cast<ScanState>(child)); });
}

}  // namespace dtree::pg
