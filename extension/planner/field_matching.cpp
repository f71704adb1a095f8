// No object in this file has a destructor, so PostgreSQL's errors may pass through it.
#include "planner/field_matching.h"

namespace dtree::pg {
namespace {

planner_hook_type previous_planner_hook = nullptr;

// The planner hook sets two kinds of mark, in fields that affect only how a node is displayed. A
// constructor gets row_format COERCE_EXPLICIT_CALL. A whole-row reference gets a location of at
// most kLargestMarkedLocation, which flattening copies to the RowExpr that replaces it. PostgreSQL
// treats every negative location as unknown.
constexpr int kLargestMarkedLocation = -2;

bool is_record_constructor(const Node* node) {
  return IsA(node, RowExpr) && exprType(node) == RECORDOID;
}

// A grouping set must find the unchanged constructor in order to replace it by NULL.
bool can_erase_field_names(const Query* query) {
  return query == nullptr || query->groupingSets == NIL;
}

// Erases the field names of each marked constructor that can be the value of `expression`.
// NOLINTNEXTLINE(misc-no-recursion): expressions nest, and the stack depth is checked
void erase_field_names(void* expression) {
  check_stack_depth();
  auto* node = node_cast<Node>(expression);
  if (node == nullptr) return;
  if (IsA(node, NamedArgExpr)) return erase_field_names(node_cast<NamedArgExpr>(node)->arg);
  if (IsA(node, CaseWhen)) return erase_field_names(node_cast<CaseWhen>(node)->result);
  if (IsA(node, CoalesceExpr)) return erase_field_names(node_cast<CoalesceExpr>(node)->args);
  if (IsA(node, CaseExpr)) {
    erase_field_names(node_cast<CaseExpr>(node)->args);
    erase_field_names(node_cast<CaseExpr>(node)->defresult);
  } else if (IsA(node, List)) {
    List* items = node_cast<List>(node);
    for (int i = 0; i < list_length(items); ++i) erase_field_names(list_nth(items, i));
  } else if (is_record_constructor(node) &&
             node_cast<RowExpr>(node)->row_format == COERCE_EXPLICIT_CALL) {
    auto* row = node_cast<RowExpr>(node);
    row->colnames = NIL;
    for (int i = 0; i < list_length(row->args); ++i)
      row->colnames = lappend(row->colnames, makeString(pstrdup("")));
  }
}

// The argument types are tested first, so that other functions' calls need no catalog lookup.
bool is_dtree_call_with_record(const FuncExpr& call) {
  bool has_record = false;
  for (int i = 0; i < list_length(call.args); ++i)
    has_record |= exprType(node_cast<Node>(list_nth(call.args, i))) == RECORDOID;
  return has_record && get_func_namespace(call.funcid) == get_namespace_oid("dtree", true);
}

// Returns true if the String nodes in `names` are f1, f2, ...
bool are_default_field_names(List* names) {
  for (int i = 0; i < list_length(names); ++i) {
    if (strcmp(strVal(list_nth(names, i)), psprintf("f%d", i + 1)) != 0) return false;
  }
  return names != NIL;
}

// Returns true if the client's statement has the name `alias` at byte `location`.
bool is_alias_in_statement(const char* alias, int location) {
  const std::string_view statement = debug_query_string != nullptr ? debug_query_string : "";
  if (location < 0 || static_cast<size_t>(location) >= statement.size()) return false;
  const std::string_view text = statement.substr(location);
  return text.substr(0, text.find_first_of(".,) \t\r\n")) == quote_identifier(alias);
}

// Returns the alias of the join `entry` if its columns are f1, f2, ... and the parser may have
// replaced a whole-row reference to it by a RowExpr, which then looks like a constructor. The
// parser does so for the alias of a USING clause and, from PostgreSQL 18, in a query with
// aggregation.
Alias* find_expanded_join_alias(const RangeTblEntry& entry, const Query& query) {
  if (entry.join_using_alias != nullptr &&
      are_default_field_names(entry.join_using_alias->colnames))
    return entry.join_using_alias;
  const bool is_aggregated = query.hasAggs || query.groupClause != NIL ||
                             query.groupingSets != NIL || query.havingQual != nullptr;
  const bool is_expanded = PG_VERSION_NUM >= 180000 && is_aggregated && entry.rtekind == RTE_JOIN &&
                           entry.alias != nullptr;
  return is_expanded && are_default_field_names(entry.eref->colnames) ? entry.eref : nullptr;
}

struct MarkContext {
  const Query* query = nullptr;
  List* join_aliases = NIL;  // These come from find_expanded_join_alias, for all enclosing queries.
};

// Marks `row` as a constructor or as the expanded row of a join. A constructor starts before its
// first field, whereas an expanded row has the same location as its fields. A view stores no
// locations, so there `row` stays unmarked if it has the field names of one of `join_aliases`.
void mark_row_expression(RowExpr& row, List* join_aliases) {
  if (!are_default_field_names(row.colnames)) return;
  bool may_be_join_row = false;
  for (int i = 0; i < list_length(join_aliases); ++i)
    may_be_join_row |= equal(node_cast<Alias>(list_nth(join_aliases, i))->colnames, row.colnames);
  const int field_location = exprLocation(node_cast<Node>(linitial(row.args)));
  if (!may_be_join_row || (row.location >= 0 && field_location > row.location)) {
    row.row_format = COERCE_EXPLICIT_CALL;
  } else if (row.location >= 0 && field_location == row.location) {
    row.location = kLargestMarkedLocation - 1 - row.location;
  }
}

bool mark_rows_walker(Node* node, MarkContext* context) {
  if (node == nullptr) return false;
  if (IsA(node, Query)) {
    auto* query = node_cast<Query>(node);
    MarkContext query_context{query, list_copy(context->join_aliases)};
    for (int i = 0; i < list_length(query->rtable); ++i) {
      const auto* entry = node_cast<RangeTblEntry>(list_nth(query->rtable, i));
      if (Alias* alias = find_expanded_join_alias(*entry, *query))
        query_context.join_aliases = lappend(query_context.join_aliases, alias);
    }
    return query_tree_walker(query, as_walker(mark_rows_walker), &query_context, 0);
  }
  expression_tree_walker(node, as_walker(mark_rows_walker), context);
  if (is_record_constructor(node)) {
    mark_row_expression(*node_cast<RowExpr>(node), context->join_aliases);
  } else if (IsA(node, Var)) {
    auto* var = node_cast<Var>(node);
    if (var->varattno == InvalidAttrNumber && var->vartype == RECORDOID && var->location >= -1)
      var->location = kLargestMarkedLocation - 1 - var->location;
  } else if (IsA(node, FuncExpr) && can_erase_field_names(context->query) &&
             is_dtree_call_with_record(*node_cast<FuncExpr>(node))) {
    erase_field_names(node_cast<FuncExpr>(node)->args);
  }
  return false;
}

// The hook's parameters differ between PostgreSQL versions.
template <typename... Args>
PlannedStmt* plan_query(Query* query, Args... args) {
  MarkContext context;
  mark_rows_walker(node_cast<Node>(query), &context);
  return (previous_planner_hook != nullptr ? previous_planner_hook : standard_planner)(query,
                                                                                       args...);
}

// Returns the FROM items of this and all outer queries, other than tables, whose columns are f1,
// f2, ... The range table keeps the names of a subquery that the planner has flattened.
List* find_from_items_with_default_names(const PlannerInfo* root) {
  List* from_items = NIL;
  for (; root != nullptr && root->parse != nullptr; root = root->parent_root) {
    for (int i = 0; i < list_length(root->parse->rtable); ++i) {
      auto* entry = node_cast<RangeTblEntry>(list_nth(root->parse->rtable, i));
      if ((entry->rtekind != RTE_RELATION && are_default_field_names(entry->eref->colnames)) ||
          find_expanded_join_alias(*entry, *root->parse) != nullptr)
        from_items = lappend(from_items, entry);
    }
  }
  return from_items;
}

FieldMatching read_marks(const RowExpr& row) {
  if (row.colnames != NIL && *strVal(linitial(row.colnames)) == '\0')
    return FieldMatching::kByPosition;
  if (!are_default_field_names(row.colnames) || row.location <= kLargestMarkedLocation)
    return FieldMatching::kByName;
  return row.row_format == COERCE_EXPLICIT_CALL ? FieldMatching::kByPosition
                                                : FieldMatching::kUnknown;
}

// `from_items` is the result of find_from_items_with_default_names.
FieldMatching classify_row_expression(const RowExpr& row, List* from_items) {
  if (const FieldMatching marked = read_marks(row); marked != FieldMatching::kUnknown)
    return marked;
  for (int i = 0; i < list_length(from_items); ++i) {
    const auto* entry = node_cast<RangeTblEntry>(list_nth(from_items, i));
    if (is_alias_in_statement(entry->eref->aliasname, row.location)) return FieldMatching::kByName;
  }
  return from_items == NIL ? FieldMatching::kByPosition : FieldMatching::kUnknown;
}

struct FoldedRowContext {
  PlannerInfo* root;
  List* from_items;
  const Node* constant;
};

// Returns true if `node` contains the row of a flattened subquery that constant folding turns into
// `context->constant`.
bool find_folded_row_walker(Node* node, FoldedRowContext* context) {
  if (node == nullptr || IsA(node, Query)) return false;
  if (is_record_constructor(node) && are_default_field_names(node_cast<RowExpr>(node)->colnames) &&
      classify_row_expression(*node_cast<RowExpr>(node), context->from_items) ==
          FieldMatching::kByName &&
      !contain_var_clause(node) &&
      equal(eval_const_expressions(context->root, node), context->constant))
    return true;
  return expression_tree_walker(node, as_walker(find_folded_row_walker), context);
}

}  // namespace

void install_planner_hook() {
  previous_planner_hook = planner_hook;
  planner_hook = plan_query;
}

FieldMatching infer_field_matching(Node* row, PlannerInfo* root) {
  if (exprType(row) != RECORDOID) return FieldMatching::kByName;
  while (IsA(row, PlaceHolderVar)) row = node_cast<Node>(node_cast<PlaceHolderVar>(row)->phexpr);
  if (IsA(row, Var) && node_cast<Var>(row)->varattno == InvalidAttrNumber)
    return FieldMatching::kByName;
  List* from_items = find_from_items_with_default_names(root);
  if (IsA(row, RowExpr)) return classify_row_expression(*node_cast<RowExpr>(row), from_items);
  // While an expression is being simplified, root->parse still holds its original form.
  FoldedRowContext context{root, from_items, row};
  const bool is_subquery_row =
      IsA(row, Const) && from_items != NIL &&
      query_tree_walker(root->parse, as_walker(find_folded_row_walker), &context, 0);
  return is_subquery_row ? FieldMatching::kByName : FieldMatching::kUnknown;
}

Node* annotate_field_matching(Node* row, FieldMatching matching, const PlannerInfo* root) {
  if (matching == FieldMatching::kByName) {
    return node_cast<Node>(makeRelabelType(node_cast<Expr>(row), RECORDOID, exprTypmod(row),
                                           InvalidOid, COERCE_IMPLICIT_CAST));
  }
  if (is_record_constructor(row)) node_cast<RowExpr>(row)->row_format = COERCE_EXPLICIT_CALL;
  if (can_erase_field_names(root != nullptr ? root->parse : nullptr)) erase_field_names(row);
  return row;
}

FieldMatching get_field_matching(FunctionCallInfo fcinfo, int argument_index) {
  // The planner calls no support function for an aggregate, whose first argument is its state.
  if (const Aggref* aggregate = AggGetAggref(fcinfo)) {
    Expr* row = node_cast<TargetEntry>(list_nth(aggregate->args, argument_index - 1))->expr;
    return IsA(row, RowExpr) ? read_marks(*node_cast<RowExpr>(row)) : FieldMatching::kUnknown;
  }
  Node* call = fcinfo->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) return FieldMatching::kUnknown;
  const auto* row = node_cast<Node>(list_nth(node_cast<FuncExpr>(call)->args, argument_index));
  return IsA(row, RelabelType) && exprType(row) == RECORDOID ? FieldMatching::kByName
                                                             : FieldMatching::kUnknown;
}

}  // namespace dtree::pg
