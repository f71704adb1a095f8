// The planner support function of the scoring functions.
//
// For a whole-row reference, PostgreSQL deforms every column, fetches every out-of-line value and
// forms a new tuple, for each row. Row expansion avoids all three by rewriting
//
//     dtree.predict(model, t)
//  to dtree.score_fields(model, 'dtree.predict', NULL::text, NULL, '{a,b}', t.a, t.b)
//
// The rewrite is an optimization only, so every check below is an allow-list: a call is expanded if
// the checks prove the two forms equivalent, and otherwise keeps its whole row. The proof has three
// parts:
//
//  1. The row belongs to root->parse. The planner also simplifies the WHERE clause of an EXISTS
//     with the outer query's root, and Var.varno then indexes another range table.
//  2. The row cannot be NULL, because a NULL row scores as NULL and a row of NULLs does not.
//  3. The row's FROM item yields exactly the columns that replace it.
//
// No object in this file has a destructor, so PostgreSQL's errors may pass through it.
#include "functions/predict.h"
#include "module.h"
#include "planner/field_matching.h"

namespace dtree::pg {
namespace {

struct ExpandedRow {
  List* fields = NIL;
  List* names = NIL;  // String nodes
};

struct FindVarContext {
  const Var* row;
  bool found;
};

// The planner simplifies the expressions of these sublinks with a PlannerInfo of their own.
bool is_planned_separately(const SubLink& sublink) {
  const SubLinkType type = sublink.subLinkType;
  return type == EXPR_SUBLINK || type == ARRAY_SUBLINK || type == ANY_SUBLINK ||
         type == ALL_SUBLINK;
}

// Searches one query level for context->row. Returns true, which ends the walk, at a sublink whose
// variables could be mistaken for those of this level.
bool find_var_walker(Node* node, FindVarContext* context) {
  if (node == nullptr || IsA(node, Query)) return false;
  if (IsA(node, SubLink) && !is_planned_separately(*node_cast<SubLink>(node))) return true;
  // equal() ignores the position in the query text, which distinguishes two references.
  context->found |= IsA(node, Var) && equal(node, context->row) &&
                    node_cast<Var>(node)->location == context->row->location;
  return expression_tree_walker(node, as_walker(find_var_walker), context);
}

bool belongs_to_query(const Var& row, const PlannerInfo& root) {
  FindVarContext context{&row, false};
  // The select lists of a flattened UNION ALL are in append_rel_list.
  return !query_tree_walker(root.parse, as_walker(find_var_walker), &context, 0) &&
         !find_var_walker(node_cast<Node>(root.append_rel_list), &context) && context.found;
}

// Returns true if the join tree `from` reaches the range table entry through joins that never
// null-extend it.
// NOLINTNEXTLINE(misc-no-recursion): join trees nest, and the stack depth is checked
bool is_never_null(Node* from, int range_table_index) {
  check_stack_depth();
  if (IsA(from, RangeTblRef)) return node_cast<RangeTblRef>(from)->rtindex == range_table_index;
  if (IsA(from, JoinExpr)) {
    const auto* join = node_cast<JoinExpr>(from);
    const JoinType type = join->jointype;
    const bool preserves_left =
        type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI;
    const bool preserves_right = type == JOIN_INNER || type == JOIN_RIGHT;
    return (preserves_left && is_never_null(join->larg, range_table_index)) ||
           (preserves_right && is_never_null(join->rarg, range_table_index));
  }
  List* items = IsA(from, FromExpr) ? node_cast<FromExpr>(from)->fromlist : NIL;
  for (int i = 0; i < list_length(items); ++i) {
    if (is_never_null(node_cast<Node>(list_nth(items, i)), range_table_index)) return true;
  }
  return false;
}

// Returns true if every column of the table is stored. A virtual column has no Var of its own.
bool has_only_stored_columns(Relation table) {
  for (int i = 0; i < table->rd_att->natts; ++i) {
    const char generated = TupleDescAttr(table->rd_att, i)->attgenerated;
    if (generated != '\0' && generated != ATTRIBUTE_GENERATED_STORED) return false;
  }
  return true;
}

// A whole-row reference in an index expression or predicate is not expanded, so an expanded call in
// a query would not match the index.
bool has_whole_row_index(Relation table) {
  List* indexes = RelationGetIndexList(table);
  Bitmapset* columns = nullptr;
  for (int i = 0; i < list_length(indexes); ++i) {
    Relation index = relation_open(list_nth_oid(indexes, i), AccessShareLock);
    pull_varattnos(node_cast<Node>(RelationGetIndexExpressions(index)), 1, &columns);
    pull_varattnos(node_cast<Node>(RelationGetIndexPredicate(index)), 1, &columns);
    relation_close(index, AccessShareLock);
  }
  return bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, columns);
}

bool is_expandable_table(const RangeTblEntry& entry, Oid row_type) {
  const char kind = entry.relkind;
  if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE && kind != RELKIND_MATVIEW &&
      kind != RELKIND_FOREIGN_TABLE)
    return false;
  Relation table = relation_open(entry.relid, AccessShareLock);
  const bool is_expandable = table->rd_rel->reltype == row_type && has_only_stored_columns(table) &&
                             !has_whole_row_index(table);
  relation_close(table, NoLock);
  return is_expandable;
}

// Expands a named row type. make_field(attribute_index, attribute) returns a column's expression.
template <typename MakeField>
ExpandedRow expand_row_type(Oid type, MakeField make_field) {
  ExpandedRow expanded;
  TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, -1);
  for (int i = 0; i < descriptor->natts; ++i) {
    FormData_pg_attribute& attribute = *TupleDescAttr(descriptor, i);
    if (attribute.attisdropped) continue;
    expanded.names = lappend(expanded.names, makeString(NameStr(attribute.attname)));
    expanded.fields = lappend(expanded.fields, make_field(i, attribute));
  }
  return expanded;
}

ExpandedRow expand_whole_row_var(const Var& row, const PlannerInfo& root) {
  const Query& query = *root.parse;
  const auto range_table_index = static_cast<int>(row.varno);
  // A Var that differs from the result of makeVar refers to an outer query, the old or new row of
  // RETURNING, a null-extended row, or whatever else a later PostgreSQL version may record in it.
  const bool is_plain_var =
      equal(&row, makeVar(range_table_index, InvalidAttrNumber, row.vartype, -1, InvalidOid, 0));
  const bool is_supported_command =
      query.commandType == CMD_SELECT || query.commandType == CMD_INSERT ||
      query.commandType == CMD_UPDATE || query.commandType == CMD_DELETE;
  // Once simple_rel_array exists, the columns that each scan returns may already be fixed.
  if (!is_plain_var || !is_supported_command || root.simple_rel_array != nullptr ||
      query.jointree == nullptr || !belongs_to_query(row, root) ||
      !is_never_null(node_cast<Node>(query.jointree), range_table_index))
    return {};

  RangeTblEntry* entry = rt_fetch(range_table_index, query.rtable);
  if (entry->rtekind == RTE_RELATION && is_expandable_table(*entry, row.vartype)) {
    return expand_row_type(row.vartype, [&](int i, const FormData_pg_attribute& attribute) {
      return makeVar(range_table_index, static_cast<AttrNumber>(i + 1), attribute.atttypid,
                     attribute.atttypmod, attribute.attcollation, 0);
    });
  }
  const bool is_subquery_or_cte =
      entry->rtekind == RTE_CTE || (entry->rtekind == RTE_SUBQUERY && entry->subquery != nullptr);
  if (!is_subquery_or_cte || row.vartype != RECORDOID) return {};
  ExpandedRow expanded;
  expand_range_table_entry(entry, range_table_index, &expanded.names, &expanded.fields);
  return expanded;
}

// A constructor is never NULL and lists its own fields, so it needs no belongs_to_query check.
ExpandedRow expand_row_constructor(const RowExpr& row, const Query* query) {
  if (row.row_typeid == RECORDOID) return {row.args, row.colnames};
  // The row of a flattened view has the view's type, and the plan depends on that view. A change
  // to any other row type would not invalidate the plan.
  if (query == nullptr || get_rel_relkind(get_typ_typrelid(row.row_typeid)) != RELKIND_VIEW)
    return {};
  return expand_row_type(row.row_typeid, [&](int i, const FormData_pg_attribute& attribute) {
    return i < list_length(row.args)
               ? list_nth(row.args, i)
               : makeNullConst(attribute.atttypid, attribute.atttypmod, attribute.attcollation);
  });
}

// Returns true if a join can return every column of the query's FROM items in one tuple.
bool fits_in_one_tuple(const Query& query) {
  int column_count = 0;
  for (int i = 0; i < list_length(query.rtable); ++i) {
    const auto* entry = node_cast<RangeTblEntry>(list_nth(query.rtable, i));
    const bool is_scanned = entry->rtekind == RTE_RELATION
                                ? entry->relkind != RELKIND_VIEW
                                : entry->rtekind == RTE_CTE || entry->subquery != nullptr;
    if (is_scanned) column_count += list_length(entry->eref->colnames);
  }
  return column_count <= MaxHeapAttributeNumber;
}

// Returns no fields if `row` must stay whole.
ExpandedRow expand_row(Node* row, const PlannerInfo* root) {
  const Query* query = root != nullptr ? root->parse : nullptr;
  // A grouping set can replace any grouped row by NULL.
  if (query != nullptr && (query->groupingSets != NIL || !fits_in_one_tuple(*query))) return {};
  if (IsA(row, RowExpr)) return expand_row_constructor(*node_cast<RowExpr>(row), query);
  if (IsA(row, Var) && query != nullptr) return expand_whole_row_var(*node_cast<Var>(row), *root);
  return {};
}

Const* make_names_constant(List* names) {
  const int name_count = list_length(names);
  auto* texts = static_cast<Datum*>(palloc(name_count * sizeof(Datum)));
  for (int i = 0; i < name_count; ++i) texts[i] = CStringGetTextDatum(strVal(list_nth(names, i)));
  return makeConst(
      TEXTARRAYOID, -1, DEFAULT_COLLATION_OID, -1,
      PointerGetDatum(construct_array(texts, name_count, TEXTOID, -1, false, TYPALIGN_INT)), false,
      false);
}

Oid find_score_fields_oid(Oid schema) {
  constexpr auto kTypes =
      std::to_array<Oid>({BYTEAOID, REGPROCEDUREOID, ANYELEMENTOID, ANYOID, TEXTARRAYOID, ANYOID});
  return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum("score_fields"),
                         PointerGetDatum(buildoidvector(kTypes.data(), kTypes.size())),
                         ObjectIdGetDatum(schema));
}

// Returns the equivalent call of dtree.score_fields, or null if `call` must keep its whole row.
FuncExpr* expand_call(const FuncExpr& call, FieldMatching matching, PlannerInfo* root) {
  const PredictionSpec* spec = find_prediction_spec(call.funcid);
  if (!enable_row_expansion || spec == nullptr) return nullptr;
  const ExpandedRow row = expand_row(node_cast<Node>(lsecond(call.args)), root);
  const int field_count = list_length(row.fields);
  if (field_count == 0 || field_count != list_length(row.names) ||
      kFirstFieldArgument + field_count > FUNC_MAX_ARGS)
    return nullptr;

  // The call is expanded only if the role may execute both functions, so expansion neither adds nor
  // removes a permission error. A cached plan is therefore specific to the role.
  const Oid score_fields_oid = find_score_fields_oid(get_func_namespace(call.funcid));
  if (score_fields_oid == InvalidOid || !has_execute_privilege(call.funcid) ||
      !has_execute_privilege(score_fields_oid))
    return nullptr;
  if (root != nullptr && root->glob != nullptr) {
    root->glob->dependsOnRole = true;
    record_plan_function_dependency(root, call.funcid);
  }

  void* last_argument = llast(call.args);
  List* arguments = list_make5(
      linitial(call.args),
      makeConst(REGPROCEDUREOID, -1, InvalidOid, sizeof(Oid), ObjectIdGetDatum(call.funcid), false,
                true),
      spec->prediction_type == PredictionType::kTyped
          ? last_argument
          : makeNullConst(spec->result_type, -1, InvalidOid),
      takes_label(spec->prediction_type) ? last_argument : makeNullConst(BOOLOID, -1, InvalidOid),
      matching == FieldMatching::kByPosition
          ? makeNullConst(TEXTARRAYOID, -1, DEFAULT_COLLATION_OID)
          : make_names_constant(row.names));
  return makeFuncExpr(score_fields_oid, call.funcresulttype, list_concat(arguments, row.fields),
                      call.funccollid, call.inputcollid, COERCE_EXPLICIT_CALL);
}

// Returns null to leave `call` as it is.
FuncExpr* simplify_call(const FuncExpr& call, PlannerInfo* root) {
  auto* row = node_cast<Node>(lsecond(call.args));
  const FieldMatching matching = infer_field_matching(row, root);
  if (matching == FieldMatching::kUnknown) return nullptr;
  if (FuncExpr* expanded = expand_call(call, matching, root)) return expanded;
  if (exprType(row) != RECORDOID) return nullptr;
  auto* annotated = node_cast<FuncExpr>(copyObjectImpl(&call));
  lsecond(annotated->args) =
      annotate_field_matching(node_cast<Node>(lsecond(annotated->args)), matching, root);
  return annotated;
}

}  // namespace

extern "C" {
PG_FUNCTION_INFO_V1(dtree_predict_support);
PGDLLEXPORT Datum dtree_predict_support(FunctionCallInfo fcinfo) {
  auto* request = node_cast<Node>(PG_GETARG_POINTER(0));
  if (!IsA(request, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  const auto* simplify = node_cast<SupportRequestSimplify>(request);
  PG_RETURN_POINTER(simplify_call(*simplify->fcall, simplify->root));
}
}

}  // namespace dtree::pg
