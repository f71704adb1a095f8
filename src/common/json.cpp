#include "common/json.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/json_number.h"
#include "common/limits.h"

namespace dtree {
namespace {

// Builds a Json from RapidJSON's SAX events. A handler returns false to reject the input.
class JsonBuilder : public rapidjson::BaseReaderHandler<> {
 public:
  JsonBuilder(Json& root, std::string_view description) : root_(root), description_(description) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
  bool Null() { return add_value({}); }
  bool Bool(bool boolean) { return add_value(boolean); }
  bool RawNumber(const char* text, size_t length, bool /*copy*/) {
    if (add_integer<uint64_t>(text, length) || add_integer<int64_t>(text, length)) return true;
    // RapidJSON's own conversion is not always correctly rounded, and std::from_chars reports an
    // underflow as an error instead of returning zero.
    const double number = std::strtod(std::string(text, length).c_str(), nullptr);
    return std::isfinite(number) && add_value(number);
  }
  bool String(const char* text, size_t length, bool /*copy*/) {
    return !find_invalid_utf8({text, length}) && add_value(std::string(text, length));
  }
  bool Key(const char* text, size_t length, bool /*copy*/) {
    key_ = {text, length};
    return !find_invalid_utf8(key_);
  }
  bool StartObject() { return open_container(Json::Object()); }
  bool StartArray() { return open_container(Json::Array()); }
  bool EndObject(size_t /*member_count*/) { return close_container(); }
  bool EndArray(size_t /*item_count*/) { return close_container(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  // Returns the location of the next value. If a key is repeated, its last value is kept.
  Json& make_slot() {
    if (open_containers_.empty()) return root_;
    Json& parent = *open_containers_.back();
    return parent.is_array() ? parent.items().emplace_back() : parent[key_];
  }

  bool add_value(Json value) {
    make_slot() = std::move(value);
    return true;
  }

  template <typename Integer>
  bool add_integer(const char* text, size_t length) {
    Integer integer = 0;
    const auto [end, error] = std::from_chars(text, text + length, integer);
    return error == std::errc() && end == text + length && add_value(integer);
  }

  bool open_container(Json container) {
    if (open_containers_.size() == kMaxJsonDepth) {
      throw Error(ErrorCode::kLimitExceeded, "{} are nested more than {} levels deep", description_,
                  kMaxJsonDepth);
    }
    open_containers_.push_back(&(make_slot() = std::move(container)));
    return true;
  }

  bool close_container() {
    open_containers_.pop_back();
    return true;
  }

  Json& root_;
  const std::string_view description_;
  std::vector<Json*> open_containers_;
  std::string_view key_;
};

std::optional<Json> parse_json_of_any_size(std::string_view text, std::string_view description) {
  if (text.starts_with(kUtf8ByteOrderMark)) text.remove_prefix(kUtf8ByteOrderMark.size());
  // In-situ parsing decodes strings within the buffer, so RapidJSON itself allocates nothing.
  std::string buffer(text);
  rapidjson::InsituStringStream stream(buffer.data());
  Json root;
  JsonBuilder builder(root, description);
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  if (rapidjson::Reader().Parse<kFlags>(stream, builder).IsError()) return std::nullopt;
  return root;
}

// RapidJSON's writer is not used, because its escapes and doubles differ from the stored format.
void append_json_string(std::string_view text, std::string& output) {
  constexpr std::string_view kEscapedCharacters = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapeLetters = "\"\\bfnrt";
  output += '"';
  for (const char character : text) {
    if (static_cast<uint8_t>(character) >= ' ' && character != '"' && character != '\\') {
      output += character;
    } else if (const size_t i = kEscapedCharacters.find(character); i != std::string_view::npos) {
      output += {'\\', kEscapeLetters[i]};
    } else {
      output += fmt::format("\\u{:04x}", static_cast<int>(character));
    }
  }
  output += '"';
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): parse_json limits the depth to kMaxJsonDepth
Json::Json(std::string text) : value_(std::make_unique<std::string>(std::move(text))) {}
Json::Json(Array items) : value_(std::make_unique<Array>(std::move(items))) {}
Json::Json(Object members) : value_(std::make_unique<Object>(std::move(members))) {}
Json::Json(std::initializer_list<Object::value_type> members) : Json(Object(members)) {}

Json::Json(const Json& other) {
  std::visit(
      [this]<typename T>(const T& value) {
        if constexpr (std::is_copy_constructible_v<T>) {
          value_ = value;
        } else {
          value_ = std::make_unique<typename T::element_type>(*value);
        }
      },
      other.value_);
}

Json::Json(Json&& other) noexcept { value_.swap(other.value_); }

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json::~Json() = default;

bool Json::operator==(const Json& other) const {
  if (is_number() && other.is_number() && is_double() != other.is_double())
    return get_number() == other.get_number();
  if (is_string() && other.is_string()) return get_string() == other.get_string();
  if (is_array() && other.is_array()) return items() == other.items();
  if (is_object() && other.is_object()) return members() == other.members();
  return value_ == other.value_;
}

void Json::append_to(std::string& output) const {
  if (is_object()) {
    output += '{';
    for (const auto& [key, value] : members()) {
      if (output.back() != '{') output += ',';
      append_json_string(key, output);
      output += ':';
      value.append_to(output);
    }
    output += '}';
  } else if (is_array()) {
    output += '[';
    for (const Json& item : items()) {
      if (output.back() != '[') output += ',';
      item.append_to(output);
    }
    output += ']';
  } else if (is_string()) {
    append_json_string(get_string(), output);
  } else if (is_double()) {
    append_json_double(get_number(), output);
  } else if (is_number()) {
    output += holds<int64_t>() ? std::to_string(std::get<int64_t>(value_))
                               : std::to_string(std::get<uint64_t>(value_));
  } else if (is_boolean()) {
    output += get_boolean() ? "true" : "false";
  } else {
    output += "null";
  }
}
// NOLINTEND(misc-no-recursion)

Json Json::parse(std::string_view text) {
  return parse_json_of_any_size(text, "the stored values").value();
}

std::string Json::dump() const {
  std::string output;
  append_to(output);
  return output;
}

double Json::get_number() const {
  if (holds<uint64_t>()) return static_cast<double>(std::get<uint64_t>(value_));
  if (holds<int64_t>()) return static_cast<double>(std::get<int64_t>(value_));
  return std::get<double>(value_);
}

const Json& Json::get_member(std::string_view key) const {
  static const Json kNull;
  const auto member = members().find(key);
  return member == members().end() ? kNull : member->second;
}

Json& Json::operator[](std::string_view key) {
  if (is_null()) *this = Object();
  return members()[std::string(key)];
}

std::optional<Json> parse_json(std::string_view text, std::string_view description) {
  if (text.size() > kMaxOptionsBytes) {
    throw Error(ErrorCode::kLimitExceeded, "{} are longer than {} MB", description,
                kMaxOptionsBytes >> 20);
  }
  return parse_json_of_any_size(text, description);
}

std::optional<size_t> find_invalid_utf8(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  for (size_t character_count = 1; stream.Tell() < text.size(); ++character_count) {
    poll_interrupts(character_count);
    const size_t offset = stream.Tell();
    unsigned code_point = 0;
    if (!rapidjson::UTF8<>::Decode(stream, &code_point) || code_point == 0) return offset;
  }
  return std::nullopt;
}

}  // namespace dtree
