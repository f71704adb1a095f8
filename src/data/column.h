// The supported SQL types and their properties, and the description of a column.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dtree {

// The enumerator values are part of the stored format.
enum class ColumnType : uint8_t {
  kSmallInt = 0,
  kInteger = 1,
  kBigInt = 2,
  kReal = 3,
  kDouble = 4,
  kNumeric = 5,
  kMoney = 6,
  kDate = 7,
  kTimestamp = 8,
  kTimestampTz = 9,
  kTime = 10,
  kInterval = 11,
  kBoolean = 12,
  kText = 13,  // This includes varchar and citext.
  kChar = 14,  // This is char(n), whose trailing spaces are ignored.
  kEnum = 15,
  kUuid = 16,
};

// At prediction time, a value of any type in a family is accepted for a feature of that family.
enum class TypeFamily : uint8_t {
  kNumber,
  kCalendar,
  kTimestampTz,
  kTime,
  kInterval,
  kBoolean,
  kText,
};

// The kind of value that a type's keys represent (see key.h). A type with kNone has no keys, so it
// is unordered and always categorical.
enum class KeyKind : uint8_t { kNone, kInteger, kFloat, kDecimal, kTemporal };

struct ColumnTypeTraits {
  ColumnType type;
  std::string_view name;
  TypeFamily family;
  KeyKind key_kind;
  uint8_t key_bits;  // Every key of the type fits in a signed integer of this width.
};

// This has one row per ColumnType, in the order of the enum. A new type adds a row here.
inline constexpr auto kColumnTypeTraits = std::to_array<ColumnTypeTraits>({
    {ColumnType::kSmallInt, "smallint", TypeFamily::kNumber, KeyKind::kInteger, 32},
    {ColumnType::kInteger, "integer", TypeFamily::kNumber, KeyKind::kInteger, 32},
    {ColumnType::kBigInt, "bigint", TypeFamily::kNumber, KeyKind::kInteger, 64},
    {ColumnType::kReal, "real", TypeFamily::kNumber, KeyKind::kFloat, 32},
    {ColumnType::kDouble, "double precision", TypeFamily::kNumber, KeyKind::kFloat, 64},
    {ColumnType::kNumeric, "numeric", TypeFamily::kNumber, KeyKind::kDecimal, 64},
    {ColumnType::kMoney, "money", TypeFamily::kNumber, KeyKind::kDecimal, 64},
    {ColumnType::kDate, "date", TypeFamily::kCalendar, KeyKind::kTemporal, 32},
    {ColumnType::kTimestamp, "timestamp", TypeFamily::kCalendar, KeyKind::kTemporal, 64},
    {ColumnType::kTimestampTz, "timestamptz", TypeFamily::kTimestampTz, KeyKind::kTemporal, 64},
    {ColumnType::kTime, "time", TypeFamily::kTime, KeyKind::kTemporal, 64},
    {ColumnType::kInterval, "interval", TypeFamily::kInterval, KeyKind::kTemporal, 64},
    {ColumnType::kBoolean, "boolean", TypeFamily::kBoolean, KeyKind::kNone, 0},
    {ColumnType::kText, "text", TypeFamily::kText, KeyKind::kNone, 0},
    {ColumnType::kChar, "char", TypeFamily::kText, KeyKind::kNone, 0},
    {ColumnType::kEnum, "enum", TypeFamily::kText, KeyKind::kNone, 0},
    {ColumnType::kUuid, "uuid", TypeFamily::kText, KeyKind::kNone, 0},
});
constexpr ColumnType kLastColumnType = kColumnTypeTraits.back().type;
static_assert(std::ranges::is_sorted(kColumnTypeTraits, {}, &ColumnTypeTraits::type) &&
              static_cast<size_t>(kLastColumnType) + 1 == kColumnTypeTraits.size());

// The index is not checked, because the predicates below are called for every value of a row.
constexpr const ColumnTypeTraits& get_traits(ColumnType type) {
  return kColumnTypeTraits[static_cast<size_t>(type)];
}

constexpr std::string_view get_name(ColumnType type) { return get_traits(type).name; }

constexpr bool is_ordered(ColumnType type) { return get_traits(type).key_kind != KeyKind::kNone; }
constexpr bool is_integer(ColumnType type) {
  return get_traits(type).key_kind == KeyKind::kInteger;
}
constexpr bool is_float(ColumnType type) { return get_traits(type).key_kind == KeyKind::kFloat; }
constexpr bool has_32_bit_keys(ColumnType type) { return get_traits(type).key_bits == 32; }

constexpr bool is_number(ColumnType type) { return get_traits(type).family == TypeFamily::kNumber; }
constexpr bool is_textual(ColumnType type) { return get_traits(type).family == TypeFamily::kText; }
constexpr bool is_same_family(ColumnType a, ColumnType b) {
  return get_traits(a).family == get_traits(b).family;
}

struct Column {
  std::string name;
  ColumnType type = ColumnType::kText;
  std::string type_name;  // This is the SQL name, for example of a domain or an enum type.

  bool operator==(const Column&) const = default;
};

template <typename ColumnLike>
std::vector<std::string> get_names(const std::vector<ColumnLike>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  return names;
}

// A column of the row that is passed to a SQL function.
struct RowColumn : Column {
  bool is_supported = true;  // If this is false, `type` is meaningless.
  bool is_serial = false;    // The column is an identity or serial column.
  bool is_literal = false;   // The value is a string literal of type "unknown".
};

// Throws if the magnitude of a regression target exceeds kMaxMagnitude.
void check_target(std::string_view column_name, double target);

}  // namespace dtree
