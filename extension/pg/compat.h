// Includes PostgreSQL's headers, and hides the differences between versions 14 to 18. Tests of
// PG_VERSION_NUM belong in this file.
//
// PostgreSQL's port.h redefines printf, snprintf and related functions as macros, so include
// library headers that use them before this one.
#pragma once

// These headers use the functions that port.h redefines.
#include <fmt/format.h>

#include <cstdio>
#include <string>

// Before version 16 PostgreSQL defines this as empty, but dtree is built with -fvisibility=hidden.
#define PGDLLEXPORT __attribute__((visibility("default")))

extern "C" {
// clang-format off
#include <postgres.h>
// clang-format on
#include <access/detoast.h>
#include <access/htup_details.h>
#include <access/parallel.h>
#include <access/relation.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <catalog/pg_collation.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <executor/executor.h>
#include <fmgr.h>
#include <funcapi.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <nodes/execnodes.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <nodes/supportnodes.h>
#include <optimizer/cost.h>
#include <optimizer/optimizer.h>
#include <optimizer/planmain.h>
#include <optimizer/planner.h>
#include <parser/parse_relation.h>
#include <parser/parsetree.h>
#include <pgstat.h>
#include <rewrite/rewriteHandler.h>
#include <storage/fd.h>
#include <storage/proc.h>
#include <tcop/tcopprot.h>
#include <utils/acl.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/bytea.h>
#include <utils/date.h>
#include <utils/datum.h>
#include <utils/float.h>
#include <utils/fmgroids.h>
#include <utils/guc.h>
#include <utils/jsonb.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/numeric.h>
#include <utils/rel.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
#include <utils/tuplestore.h>
#include <utils/typcache.h>
#include <utils/uuid.h>
#include <utils/varlena.h>
#if PG_VERSION_NUM >= 170000
#include <common/file_utils.h>
#endif
}

static_assert(PG_VERSION_NUM >= 140000, "dtree needs PostgreSQL 14 or later");

namespace dtree::pg {

// Macros such as IsA name the type Node, which would otherwise resolve to dtree::Node.
using Node = ::Node;

// Unlike castNode, this does not assert the node's tag.
template <typename T>
T* node_cast(void* node) {
  return static_cast<T*>(node);
}

// Converts UTF-8 `text`. The result points into `text` if no conversion is needed. May raise a
// PostgreSQL error, so code that owns C++ objects uses make_c_string instead.
inline const char* to_server_encoding(const std::string& text) {
  return pg_any_to_server(text.c_str(), static_cast<int>(text.size()), PG_UTF8);
}

// Casts a callback for PostgreSQL's tree walkers, which take it untyped before version 16.
template <typename Tree, typename Context>
auto as_walker(bool (*walker)(Tree*, Context*)) {
#if PG_VERSION_NUM >= 160000
  using Walker = bool (*)(Tree*, void*);
#else
  using Walker = bool (*)();
#endif
  return reinterpret_cast<Walker>(reinterpret_cast<void (*)()>(walker));
}

inline bool has_execute_privilege(Oid function_oid) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(ProcedureRelationId, function_oid, GetUserId(), ACL_EXECUTE) ==
         ACLCHECK_OK;
#else
  return pg_proc_aclcheck(function_oid, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

// Intervals can be infinite from version 17 on.
inline bool is_infinite_interval([[maybe_unused]] const Interval& interval) {
#if PG_VERSION_NUM >= 170000
  return INTERVAL_NOT_FINITE(&interval);
#else
  return false;
#endif
}

// Calls expandRTE for the current query level, without dropped columns.
inline void expand_range_table_entry(RangeTblEntry* entry, int range_table_index, List** names,
                                     List** vars) {
#if PG_VERSION_NUM >= 180000
  expandRTE(entry, range_table_index, 0, VAR_RETURNING_DEFAULT, -1, false, names, vars);
#else
  expandRTE(entry, range_table_index, 0, -1, false, names, vars);
#endif
}

// Creates the tuplestore and the tuple descriptor of a set-returning function in
// `fcinfo->resultinfo`. May raise a PostgreSQL error.
inline void init_materialized_srf(FunctionCallInfo fcinfo) {
#if PG_VERSION_NUM >= 150000
  InitMaterializedSRF(fcinfo, 0);
#else
  auto* result_info = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  if (result_info == nullptr || !IsA(result_info, ReturnSetInfo) ||
      (result_info->allowedModes & SFRM_Materialize) == 0) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("set-valued function called in context that cannot accept a set"));
  }
  MemoryContext old_context = MemoryContextSwitchTo(result_info->econtext->ecxt_per_query_memory);
  get_call_result_type(fcinfo, nullptr, &result_info->setDesc);
  result_info->returnMode = SFRM_Materialize;
  result_info->setResult = tuplestore_begin_heap(
      (result_info->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
  MemoryContextSwitchTo(old_context);
#endif
}

}  // namespace dtree::pg
