// No object in this file has a destructor, so PostgreSQL's errors may pass through it.
#include "planner/model_origin.h"

#include <algorithm>
#include <array>
#include <optional>

namespace dtree::pg {
namespace {

ExecutorRun_hook_type previous_executor_hook = nullptr;
QueryDesc* running_query = nullptr;

// The hook's parameters differ between PostgreSQL versions.
template <typename... Args>
void run_executor(QueryDesc* query, Args... args) {
  QueryDesc* const outer_query = running_query;
  running_query = query;
  PG_TRY();
  {
    (previous_executor_hook != nullptr ? previous_executor_hook : standard_ExecutorRun)(query,
                                                                                        args...);
  }
  PG_FINALLY();
  { running_query = outer_query; }
  PG_END_TRY();
}

// Returns the first node of the running plan for which `predicate` is true, or null.
template <typename Predicate>
PlanState* find_plan_node(Predicate predicate) {
  struct Search {
    Predicate predicate;
    PlanState* result;

    static bool walk(PlanState* node, Search* search) {
      if (!search->predicate(node)) return planstate_tree_walker(node, as_walker(walk), search);
      search->result = node;
      return true;
    }
  } search{predicate, nullptr};
  Search::walk(running_query->planstate, &search);
  return search.result;
}

bool contains_node_walker(Node* node, Node* target) {
  return node != nullptr &&
         (node == target || expression_tree_walker(node, as_walker(contains_node_walker), target));
}

bool evaluates_call(PlanState* node, Node* call) {
  const bool is_join =
      IsA(node, NestLoopState) || IsA(node, MergeJoinState) || IsA(node, HashJoinState);
  for (List* expressions :
       {node->plan->targetlist, node->plan->qual,
        is_join ? node_cast<Join>(node->plan)->joinqual : NIL,
        IsA(node, FunctionScanState) ? node_cast<FunctionScan>(node->plan)->functions : NIL}) {
    if (contains_node_walker(node_cast<Node>(expressions), call)) return true;
  }
  return false;
}

// These nodes return the values of their outer and inner plans unchanged.
constexpr auto kPassThroughNodes = std::to_array<NodeTag>(
    {T_NestLoop, T_MergeJoin, T_HashJoin, T_Hash, T_Material, T_Memoize, T_Sort, T_IncrementalSort,
     T_Limit, T_Unique, T_Agg, T_Group, T_WindowAgg, T_Result, T_ProjectSet, T_Gather,
     T_GatherMerge, T_LockRows});
// These nodes return a large value as a TOAST pointer, which identifies it.
constexpr auto kTableScanNodes = std::to_array<NodeTag>(
    {T_SeqScan, T_SampleScan, T_IndexScan, T_IndexOnlyScan, T_BitmapHeapScan});

// Each member function returns true if the model header identifies every value that the given
// expression, column or parameter can produce.
// NOLINTBEGIN(misc-no-recursion): plans nest, and the stack depth is checked
struct OriginTracer {
  Oid dtree_schema;

  // `node` is the plan node that evaluates `expression`.
  bool trace_expression(void* expression, PlanState* node) const {
    check_stack_depth();
    if (IsA(expression, Const)) return true;
    if (IsA(expression, Var)) return trace_var(*node_cast<Var>(expression), node);
    if (IsA(expression, Param)) return trace_parameter(*node_cast<Param>(expression));
    const Oid function = IsA(expression, FuncExpr) ? node_cast<FuncExpr>(expression)->funcid
                         : IsA(expression, Aggref) ? node_cast<Aggref>(expression)->aggfnoid
                                                   : InvalidOid;
    return function != InvalidOid && get_func_namespace(function) == dtree_schema;
  }

  bool trace_column(PlanState* node, AttrNumber column) const {
    const TargetEntry* entry =
        node != nullptr ? get_tle_by_resno(node->plan->targetlist, column) : nullptr;
    return entry != nullptr && trace_expression(entry->expr, node);
  }

  bool trace_var(const Var& var, PlanState* node) const {
    const NodeTag tag = nodeTag(node->plan);
    if (std::ranges::count(kPassThroughNodes, tag) > 0) {
      return trace_column(var.varno == INNER_VAR ? innerPlanState(node) : outerPlanState(node),
                          var.varattno);
    }
    if (tag == T_SubqueryScan)
      return trace_column(node_cast<SubqueryScanState>(node)->subplan, var.varattno);
    if (tag == T_CteScan) {
      // An uncorrelated CTE is evaluated once, and a Result without an input returns one row.
      PlanState* cte = node_cast<CteScanState>(node)->cteplanstate;
      return (IsA(cte, ResultState) && outerPlanState(cte) == nullptr &&
              bms_is_empty(cte->plan->extParam)) ||
             trace_column(cte, var.varattno);
    }
    return std::ranges::count(kTableScanNodes, tag) > 0;
  }

  // Returns nullopt if `node` does not set the executor parameter `parameter_id`.
  std::optional<bool> trace_parameter_source(int parameter_id, PlanState* node) const {
    for (int i = 0; i < list_length(node->initPlan); ++i) {
      const auto* init_plan = node_cast<SubPlanState>(list_nth(node->initPlan, i));
      List* parameters = init_plan->subplan->setParam;
      if (!list_member_int(parameters, parameter_id)) continue;
      // An uncorrelated sub-select is evaluated once.
      return bms_is_empty(init_plan->planstate->plan->extParam) ||
             (list_length(parameters) == 1 && trace_column(init_plan->planstate, 1));
    }
    for (int i = 0; i < list_length(node->subPlan); ++i) {
      const SubPlan* subplan = node_cast<SubPlanState>(list_nth(node->subPlan, i))->subplan;
      for (int j = 0; j < list_length(subplan->parParam); ++j) {
        if (list_nth_int(subplan->parParam, j) == parameter_id)
          return trace_expression(list_nth(subplan->args, j), node);
      }
    }
    List* parameters = IsA(node, NestLoopState) ? node_cast<NestLoop>(node->plan)->nestParams : NIL;
    for (int i = 0; i < list_length(parameters); ++i) {
      const auto* parameter = node_cast<NestLoopParam>(list_nth(parameters, i));
      if (parameter->paramno == parameter_id) return trace_expression(parameter->paramval, node);
    }
    return std::nullopt;
  }

  // A query's external parameters, and those that a parallel worker gets from its leader, have only
  // one value during the execution.
  bool trace_parameter(const Param& parameter) const {
    if (parameter.paramkind == PARAM_EXTERN) return true;
    std::optional<bool> result;
    find_plan_node([&](PlanState* node) {
      result = trace_parameter_source(parameter.paramid, node);
      return result.has_value();
    });
    return result.value_or(IsParallelWorker());
  }
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void install_executor_hook() {
  previous_executor_hook = ExecutorRun_hook;
  ExecutorRun_hook = run_executor;
}

bool is_identified_by_header(FunctionCallInfo fcinfo, int argument_index) {
  // PL/pgSQL evaluates a simple expression outside any query, while its variables change.
  if (running_query == nullptr || running_query->estate->es_query_cxt != fcinfo->flinfo->fn_mcxt)
    return false;
  const OriginTracer tracer{get_func_namespace(fcinfo->flinfo->fn_oid)};
  if (const Aggref* aggregate = AggGetAggref(fcinfo)) {
    auto* argument = node_cast<TargetEntry>(list_nth(aggregate->args, argument_index - 1));
    return tracer.trace_expression(argument->expr, node_cast<PlanState>(fcinfo->context));
  }
  Node* call = fcinfo->flinfo->fn_expr;
  PlanState* node =
      find_plan_node([&](PlanState* candidate) { return evaluates_call(candidate, call); });
  return node != nullptr && IsA(call, FuncExpr) &&
         tracer.trace_expression(list_nth(node_cast<FuncExpr>(call)->args, argument_index), node);
}

}  // namespace dtree::pg
