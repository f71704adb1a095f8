// Reads a scoring function's "row" argument as an array of fields. The row may be a composite
// value, a JSON object, or separate arguments that the planner has expanded it into.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "binding/feature_binding.h"
#include "pg/tuple_reader.h"
#include "planner/field_matching.h"

namespace dtree::pg {

class RowArgument {
 public:
  // The argument at `argument_index` is a composite value or JSON.
  static RowArgument from_single_argument(FunctionCallInfo fcinfo, int argument_index);
  // Each argument from `first_argument_index` on is a field. `names` is a text array of the fields'
  // names, or NULL if the fields match features by position.
  static RowArgument from_expanded_fields(FunctionCallInfo fcinfo, int first_argument_index,
                                          NullableDatum names);

  // Returns a field for each column of shape(), or null if the row is NULL. A JSON row is a single
  // field of type jsonb.
  const NullableDatum* read_fields(FunctionCallInfo fcinfo) {
    return is_expanded_ ? &fcinfo->args[argument_index_]
                        : read_single_argument(fcinfo->args[argument_index_]);
  }

  const RowShape& shape() const { return *shape_; }
  // The version increases whenever read_fields changes the shape.
  uint64_t shape_version() const { return shape_version_; }

 private:
  const NullableDatum* read_single_argument(NullableDatum row);
  const NullableDatum* read_json(Datum row);
  RowForm get_record_form() const;

  int argument_index_ = 0;
  bool is_expanded_ = false;
  Oid type_ = InvalidOid;
  std::shared_ptr<const RowShape> shape_;
  uint64_t shape_version_ = 0;
  FieldMatching field_matching_ = FieldMatching::kUnknown;
  TupleReader tuple_reader_;
  std::vector<NullableDatum> fields_;
};

}  // namespace dtree::pg
