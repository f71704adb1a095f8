// A large, untrusted JSON or UBJSON document. Each error gives a byte offset or a JSON path.
#pragma once

#include <rapidjson/fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "common/memory.h"

namespace dtree {

class JsonDocument;
struct ThrowingJsonAllocator;
using JsonPoolAllocator = rapidjson::MemoryPoolAllocator<ThrowingJsonAllocator>;
using RapidJsonValue = rapidjson::GenericValue<rapidjson::UTF8<char>, JsonPoolAllocator>;
using RapidJsonDocument =
    rapidjson::GenericDocument<rapidjson::UTF8<char>, JsonPoolAllocator, ThrowingJsonAllocator>;

// Refers to one value in a JsonDocument. The get_ methods throw if the value has the wrong type.
//
// A JSON number is kept as its text, so the getters accept "1" and 1 interchangeably. A UBJSON
// number is kept in binary, so get_text rejects it.
class JsonCursor {
 public:
  JsonCursor(const JsonDocument& document, const RapidJsonValue& value)
      : document_(&document), value_(&value) {}

  // These two look up a member of an object. A member whose value is null counts as absent.
  std::optional<JsonCursor> find(std::string_view key) const;
  JsonCursor operator[](std::string_view key) const;

  // These four apply to an array.
  size_t size() const;
  void check_size(size_t min_size, size_t max_size) const;
  JsonCursor get_item(size_t index) const;
  template <typename Function>
  auto map_items(Function convert_item) const {
    std::vector<decltype(convert_item(*this))> results;
    results.reserve(size());
    for (size_t i = 0; i < size(); ++i) results.push_back(convert_item(get_item(i)));
    return results;
  }

  bool is_array() const;
  bool is_boolean() const;
  // Returns false for a string, even if it contains a number.
  bool is_number() const;

  // Returns "true" or "false" for a boolean.
  std::string_view get_text() const;
  // Accepts 0 and 1 as well as false and true.
  bool get_boolean() const;
  double get_double() const;
  float get_float() const;
  int64_t get_integer(int64_t min, int64_t max) const;
  std::optional<int64_t> try_get_integer() const;
  // Returns the canonical text of a finite number, for use as a label or category of type numeric.
  std::string format_number() const;

  // Returns the enumerator, from 0 to `last`, whose get_name equals the text.
  template <typename Enum>
  Enum get_enum(Enum last) const {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      if (get_text() == get_name(static_cast<Enum>(i))) return static_cast<Enum>(i);
    }
    std::vector<std::string> names;
    for (int i = 0; i <= static_cast<int>(last); ++i)
      names.emplace_back(get_name(static_cast<Enum>(i)));
    reject_value("one of " + format_quoted_list(names));
  }

  // Throws the parse error "<path>: <reason>".
  [[noreturn]] void reject(std::string_view reason) const;
  // Throws the parse error "<path>: expected <expected>, got <value>".
  [[noreturn]] void reject_value(std::string_view expected) const;

 private:
  template <typename Number>
  Number get_number(std::string_view expected) const;
  std::string describe_value() const;

  const JsonDocument* document_;
  const RapidJsonValue* value_;
};

enum class JsonFormat : uint8_t { kText, kUbjson };

class JsonDocument {
 public:
  // `description` names the input in errors, for example "XGBoost model". NaN and Infinity are
  // valid numbers. UBJSON `input` is not copied, so it must outlive the document.
  JsonDocument(std::string_view input, std::string description,
               JsonFormat format = JsonFormat::kText);
  ~JsonDocument();

  JsonCursor root() const;

 private:
  friend JsonCursor;

  void parse_text(std::string_view text);
  void parse_ubjson(std::string_view bytes);

  const std::string description_;
  TrackedVector<char> text_;  // The strings of a text document point into this copy of the input.
  MemoryReservation reservation_;
  std::unique_ptr<RapidJsonDocument> document_;
};

}  // namespace dtree
