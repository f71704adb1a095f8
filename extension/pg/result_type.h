// Converts predictions to the type T that the caller requests with predict(model, row, NULL::T).
#pragma once

#include <string>
#include <string_view>

#include "model/model.h"
#include "pg/tuple_reader.h"

namespace dtree::pg {

class ResultType {
 public:
  // T is the type of the argument at `argument_index`.
  ResultType(FunctionCallInfo fcinfo, int argument_index);

  // Converts a regressor's prediction.
  Datum convert_value(double value);

  // Converts a classifier's label, and returns the bytes of the datum so that they can be cached.
  std::string serialize_label(const Column& target, std::string_view label);
  // Rebuilds a label's datum from those bytes, in the current memory context.
  Datum deserialize_label(std::string_view datum_bytes) const;

 private:
  Datum parse_text(std::string_view text);
  Datum convert_to_money(Datum numeric) const;
  [[noreturn]] void throw_invalid_text(std::string_view text, std::string_view example) const;

  const Oid type_;
  const RowColumn column_;
  Oid base_type_ = InvalidOid;
  int32 typmod_ = -1;
  int16 typlen_ = 0;
  bool typbyval_ = false;
  FmgrInfo input_function_{};
  Oid typioparam_ = InvalidOid;
};

}  // namespace dtree::pg
