// Decides whether the fields of an anonymous record match features by name or by position.
//
// Only a ROW(...) constructor is positional. PostgreSQL names its fields f1, f2, ..., which a
// subquery's columns may be named too, so the value alone does not tell the two apart. Neither does
// the planned expression, because flattening a subquery turns its row into the same kind of node.
// The origin is therefore recorded before planning and passed along:
//
//  1. A planner hook marks all constructors and whole-row references of type record. It also
//     erases the field names of a constructor that is an argument of a dtree function. A record
//     without names is positional, and stays recognizable after constant folding.
//  2. The support function reads the marks, and wraps a row that matches by name in a no-op cast.
//  3. The executing function looks for the erased names and for that cast.
//
// The origin stays unknown for a record in a variable, and sometimes in the statement that loads
// the library or in an inlined function, which the hook does not see. FeatureBinding then uses the
// only matching that fits the model, or raises an error if both fit and select different fields.
#pragma once

#include "pg/compat.h"

namespace dtree::pg {

enum class FieldMatching : uint8_t { kByName, kByPosition, kUnknown };

// This is called once, from _PG_init.
void install_planner_hook();

// Classifies the simplified argument `row` during planning. `root` may be null.
FieldMatching infer_field_matching(Node* row, PlannerInfo* root);

// Returns an expression for the record `row` from which the executor can recover `matching`, which
// must not be kUnknown. It may modify `row`.
Node* annotate_field_matching(Node* row, FieldMatching matching, const PlannerInfo* root);

// During execution, returns the matching that planning recorded in the expression of the row
// argument at `argument_index`, or kUnknown.
FieldMatching get_field_matching(FunctionCallInfo fcinfo, int argument_index);

}  // namespace dtree::pg
