// Builds results that consist of rows: the output of a set-returning function, or an array of a
// composite type.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/memory.h"
#include "pg/datum.h"

namespace dtree::pg {

// Marks a string as the value of a jsonb column.
struct JsonText {
  std::string text;
};

// The C++ type of the value must match the SQL type of the result column, which is not checked.
inline NullableDatum make_field(bool value) { return {BoolGetDatum(value), false}; }
inline NullableDatum make_field(int32_t value) { return {Int32GetDatum(value), false}; }
inline NullableDatum make_field(int64_t value) { return {Int64GetDatum(value), false}; }
inline NullableDatum make_field(double value) { return {Float8GetDatum(value), false}; }
inline NullableDatum make_field(std::string_view text) { return {make_text_datum(text), false}; }
inline NullableDatum make_field(const JsonText& json) {
  return {make_jsonb_datum(json.text), false};
}
inline NullableDatum make_field(const std::vector<std::string>& texts) {
  return {make_text_array_datum(texts), false};
}
template <typename T>
NullableDatum make_field(const std::optional<T>& value) {
  return value ? make_field(*value) : NullableDatum{0, true};
}

// Returns `get_value()` if `condition` is true. Otherwise returns nullopt, which becomes NULL.
template <typename GetValue>
auto make_optional_if(bool condition, GetValue get_value) {
  return condition ? std::optional(get_value()) : std::nullopt;
}

inline std::optional<double> make_optional_unless_nan(double value) {
  return make_optional_if(!std::isnan(value), [&] { return value; });
}

// Returns nullopt for a `row_count` of 0, which an imported model stores if the count is unknown.
inline std::optional<int64_t> get_known_row_count(uint32_t row_count) {
  return make_optional_if(row_count > 0, [&] { return int64_t{row_count}; });
}

// Converts C++ values to datums, and passes each row to a subclass that stores it.
class RowSink {
 public:
  RowSink(const RowSink&) = delete;
  RowSink& operator=(const RowSink&) = delete;

  // Appends a row. `fields` has one value for each result column, in order.
  template <typename... Fields>
  void add_row(const Fields&... fields) {
    process_pending_interrupts();
    const ScopedAssignment context_switch(CurrentMemoryContext, row_context_);
    const std::array<NullableDatum, sizeof...(Fields)> row{make_field(fields)...};
    std::array<Datum, sizeof...(Fields)> values{};
    std::array<bool, sizeof...(Fields)> nulls{};
    for (size_t i = 0; i < row.size(); ++i) {
      values[i] = row[i].value;
      nulls[i] = row[i].isnull;
    }
    store_row(values.data(), nulls.data());
    MemoryContextReset(row_context_);
  }

 protected:
  RowSink();
  ~RowSink() = default;

 private:
  virtual void store_row(Datum* values, bool* nulls) = 0;

  // This holds the datums of one row, and is reset after each.
  MemoryContext row_context_;
};

// Stores the rows in the tuplestore of a set-returning function.
class ResultSet final : public RowSink {
 public:
  explicit ResultSet(FunctionCallInfo fcinfo);

 private:
  void store_row(Datum* values, bool* nulls) override;

  ReturnSetInfo* result_info_;
};

// Stores the rows in an array of a composite type, because an aggregate cannot return a set. The
// rows count toward dtree.max_memory.
class ResultArray final : public RowSink {
 public:
  explicit ResultArray(FunctionCallInfo fcinfo);

  // Builds the array and frees the rows, so it can be called only once.
  Datum make_array_datum() const;

 private:
  void store_row(Datum* values, bool* nulls) override;

  MemoryContext array_context_;
  TupleDesc descriptor_ = nullptr;
  ArrayBuildState* array_state_ = nullptr;
  size_t tuple_bytes_ = 0;
  size_t reserved_bytes_ = 0;
  MemoryReservation reservation_;
};

}  // namespace dtree::pg
