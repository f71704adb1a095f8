// Small JSON values, such as options and reports. Large documents use io/json_document.h.
//
// RapidJSON parses the text. Its DOM is not used here, because it searches object members linearly
// and allocates outside the memory limit. Every allocation of a Json goes through operator new, so
// a failure is a std::bad_alloc, and destruction allocates nothing.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace dtree {

// NOLINTBEGIN(misc-no-recursion): parse_json limits the depth to kMaxJsonDepth
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::map<std::string, Json, std::less<>>;

  Json() = default;  // The default value is null.
  Json(bool boolean) : value_(boolean) {}
  Json(double number) : value_(number) {}
  template <std::integral Integer>
  Json(Integer integer) : value_(static_cast<uint64_t>(integer)) {
    if constexpr (std::is_signed_v<Integer>) {
      if (integer < 0) value_ = static_cast<int64_t>(integer);
    }
  }
  Json(std::string text);
  Json(std::string_view text) : Json(std::string(text)) {}
  Json(const char* text) : Json(std::string(text)) {}
  Json(Array items);
  Json(Object members);
  Json(std::initializer_list<Object::value_type> members);
  template <typename Item>
  Json(const std::vector<Item>& items) : Json(Array(items.begin(), items.end())) {}
  template <typename Value>
  Json(const std::map<std::string, Value>& members)
      : Json(Object(members.begin(), members.end())) {}

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  // Parses text that this library wrote, or that has been validated. See parse_json for user input.
  static Json parse(std::string_view text);

  // Returns compact text with sorted keys. A double always has a decimal point or an exponent, and
  // is null if it is not finite. Models store this text, so it must be the same in every release.
  std::string dump() const;

  bool is_null() const { return holds<std::monostate>(); }
  bool is_boolean() const { return holds<bool>(); }
  bool is_double() const { return holds<double>(); }  // This is true for 1.0, and false for 1.
  bool is_number() const { return is_double() || holds<uint64_t>() || holds<int64_t>(); }
  bool is_string() const { return holds<std::unique_ptr<std::string>>(); }
  bool is_array() const { return holds<std::unique_ptr<Array>>(); }
  bool is_object() const { return holds<std::unique_ptr<Object>>(); }

  // Each accessor throws std::bad_variant_access for a value of another type.
  bool get_boolean() const { return std::get<bool>(value_); }
  double get_number() const;
  const std::string& get_string() const { return *std::get<std::unique_ptr<std::string>>(value_); }
  Array& items() { return *std::get<std::unique_ptr<Array>>(value_); }
  const Array& items() const { return *std::get<std::unique_ptr<Array>>(value_); }
  Object& members() { return *std::get<std::unique_ptr<Object>>(value_); }
  const Object& members() const { return *std::get<std::unique_ptr<Object>>(value_); }

  // Returns the member `key`, or a JSON null if the object has none.
  const Json& get_member(std::string_view key) const;
  // Returns the member `key`, and inserts it if necessary. A null value first becomes an object.
  Json& operator[](std::string_view key);
  void erase(std::string_view key) { members().erase(std::string(key)); }

  // Numbers are compared by value, so 1 equals 1.0.
  bool operator==(const Json& other) const;

 private:
  template <typename T>
  bool holds() const {
    return std::holds_alternative<T>(value_);
  }
  void append_to(std::string& output) const;

  // An int64_t is always negative. The pointers are never null, and keep a Json at 16 bytes.
  std::variant<std::monostate, bool, uint64_t, int64_t, double, std::unique_ptr<std::string>,
               std::unique_ptr<Array>, std::unique_ptr<Object>>
      value_;
};
// NOLINTEND(misc-no-recursion)

// Parses untrusted text. Returns nullopt if it is not valid JSON, or has a number that overflows a
// double or a string that find_invalid_utf8 rejects. Throws if it exceeds kMaxOptionsBytes or
// kMaxJsonDepth; `description` is the plural subject of that error, such as "the options".
std::optional<Json> parse_json(std::string_view text, std::string_view description);

constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

// Returns the offset of the first byte that is zero or does not start a valid UTF-8 character.
std::optional<size_t> find_invalid_utf8(std::string_view text);

}  // namespace dtree
