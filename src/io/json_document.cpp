#include "io/json_document.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <cfloat>
#include <cmath>

#include "common/interrupt.h"
#include "common/json.h"
#include "common/limits.h"
#include "data/decimal.h"
#include "io/parsing.h"
#include "io/ubjson_reader.h"

namespace dtree {

// RapidJSON does not check for the null pointer that its default allocator returns on failure.
// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
struct ThrowingJsonAllocator : rapidjson::CrtAllocator {
  void* Malloc(size_t size) { return Realloc(nullptr, 0, size); }
  void* Realloc(void* block, size_t size, size_t new_size) {
    void* new_block = CrtAllocator::Realloc(block, size, new_size);
    if (new_block == nullptr && new_size > 0) throw std::bad_alloc();
    return new_block;
  }
};
// NOLINTEND(readability-identifier-naming)

namespace {

using rapidjson::SizeType;

// Forwards SAX events to a document. It limits the depth, counts the document's memory toward the
// memory limit and checks for interrupts.
class LimitingSaxHandler : public rapidjson::BaseReaderHandler<> {
 public:
  LimitingSaxHandler(RapidJsonDocument& document, MemoryReservation& reservation)
      : document_(document), reservation_(reservation) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
  bool Null() { return count_value() && document_.Null(); }
  bool Bool(bool value) { return count_value() && document_.Bool(value); }
  bool Int64(int64_t value) { return count_value() && document_.Int64(value); }
  bool Double(double value) { return count_value() && document_.Double(value); }
  bool RawNumber(const char* text, SizeType size, bool /*copy*/) {
    return String(text, size, false);
  }
  bool String(const char* text, SizeType size, bool /*copy*/) {
    return count_value() && document_.String(text, size, false);
  }
  bool Key(const char* text, SizeType size, bool /*copy*/) { return String(text, size, false); }
  bool StartObject() { return enter_container() && document_.StartObject(); }
  bool StartArray() { return enter_container() && document_.StartArray(); }
  bool EndObject(SizeType size) { return depth_-- > 0 && document_.EndObject(size); }
  bool EndArray(SizeType size) { return depth_-- > 0 && document_.EndArray(size); }
  // NOLINTEND(readability-identifier-naming)

 private:
  static constexpr size_t kValuesPerReservation = 1024;

  bool count_value() {
    if (value_count_++ % kValuesPerReservation == 0) {
      check_for_interrupts();
      // Each value is stored twice: on the parser's stack, and then in the document.
      reservation_.resize((value_count_ + kValuesPerReservation) * 2 * sizeof(RapidJsonValue));
    }
    return true;
  }

  bool enter_container() { return count_value() && ++depth_ <= kMaxJsonDepth; }

  RapidJsonDocument& document_;
  MemoryReservation& reservation_;
  size_t value_count_ = 0;
  int depth_ = 0;
};

std::string_view get_string_view(const RapidJsonValue& value) {
  return {value.GetString(), value.GetStringLength()};
}

// If `target` is within `ancestor`, prepends its relative path to `path` and returns true. Cursors
// do not store paths, because only an error needs one.
// NOLINTNEXTLINE(misc-no-recursion): the depth is at most kMaxJsonDepth
bool find_json_path(const RapidJsonValue& ancestor, const RapidJsonValue& target,
                    std::string& path) {
  if (&ancestor == &target) return true;
  for (SizeType i = 0; ancestor.IsArray() && i < ancestor.Size(); ++i) {
    if (!find_json_path(ancestor[i], target, path)) continue;
    path.insert(0, fmt::format("[{}]", i));
    return true;
  }
  if (!ancestor.IsObject()) return false;
  for (auto member = ancestor.MemberBegin(); member != ancestor.MemberEnd(); ++member) {
    if (!find_json_path(member->value, target, path)) continue;
    path.insert(0, "." + truncate_text(get_string_view(member->name)));
    return true;
  }
  return false;
}

}  // namespace

JsonDocument::JsonDocument(std::string_view input, std::string description, JsonFormat format)
    : description_(std::move(description)), document_(std::make_unique<RapidJsonDocument>()) {
  input = prepare_input(input, description_);
  if (format == JsonFormat::kUbjson) {
    parse_ubjson(input);
  } else {
    parse_text(input);
  }
}

void JsonDocument::parse_ubjson(std::string_view bytes) {
  const auto generate_events = [&](RapidJsonDocument& document) {
    LimitingSaxHandler handler(document, reservation_);
    UbjsonReader(bytes, description_, handler).parse_document();
    return true;
  };
  document_->Populate(generate_events);
}

void JsonDocument::parse_text(std::string_view text) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag;
  text_.resize(text.size() + 1);
  *std::ranges::copy(text, text_.begin()).out = '\0';
  rapidjson::Reader reader;
  const auto generate_events = [&](RapidJsonDocument& document) {
    LimitingSaxHandler handler(document, reservation_);
    rapidjson::InsituStringStream stream(text_.data());
    return !reader.Parse<kFlags>(stream, handler).IsError();
  };
  document_->Populate(generate_events);
  if (!reader.HasParseError()) return;
  const size_t offset = reader.GetErrorOffset();
  std::string reason = offset < text.size() ? "JSON syntax error" : "unexpected end of input";
  if (reader.GetParseErrorCode() == rapidjson::kParseErrorTermination)
    reason = fmt::format("containers are nested more than {} levels deep", kMaxJsonDepth);
  throw make_parse_error(description_, fmt::format("{} at byte {}", reason, offset))
      .with_detail("{}", rapidjson::GetParseError_En(reader.GetParseErrorCode()));
}

JsonDocument::~JsonDocument() = default;

JsonCursor JsonDocument::root() const { return {*this, *document_}; }

std::optional<JsonCursor> JsonCursor::find(std::string_view key) const {
  if (!value_->IsObject()) reject_value("an object");
  const auto member =
      value_->FindMember(RapidJsonValue(rapidjson::StringRef(key.data(), key.size())));
  if (member == value_->MemberEnd() || member->value.IsNull()) return std::nullopt;
  return JsonCursor(*document_, member->value);
}

JsonCursor JsonCursor::operator[](std::string_view key) const {
  if (const auto member = find(key)) return *member;
  reject(fmt::format("missing key \"{}\"", key));
}

size_t JsonCursor::size() const {
  if (!value_->IsArray()) reject_value("an array");
  return value_->Size();
}

void JsonCursor::check_size(size_t min_size, size_t max_size) const {
  if (size() >= min_size && size() <= max_size) return;
  reject_value(min_size == max_size ? fmt::format("length {}", min_size)
                                    : fmt::format("length {} to {}", min_size, max_size));
}

JsonCursor JsonCursor::get_item(size_t index) const {
  if (index >= size()) reject_value(fmt::format("an item at index {}", index));
  return {*document_, (*value_)[static_cast<SizeType>(index)]};
}

bool JsonCursor::is_array() const { return value_->IsArray(); }
bool JsonCursor::is_boolean() const { return value_->IsBool(); }

bool JsonCursor::is_number() const {
  if (!value_->IsString() || document_->text_.empty()) return value_->IsNumber();
  // JSON text is parsed in situ, so a string still follows its opening quotation mark.
  const char* start = value_->GetString();
  return start == document_->text_.data() || start[-1] != '"';
}

std::string_view JsonCursor::get_text() const {
  if (value_->IsBool()) return value_->GetBool() ? "true" : "false";
  if (!value_->IsString()) reject_value("a string");
  return get_string_view(*value_);
}

template <typename Number>
Number JsonCursor::get_number(std::string_view expected) const {
  if (value_->IsInt64()) return static_cast<Number>(value_->GetInt64());
  if (value_->IsDouble()) {
    const double number = value_->GetDouble();
    const bool overflows =
        std::is_same_v<Number, float> && std::isfinite(number) && std::abs(number) > FLT_MAX;
    if (std::is_floating_point_v<Number> && !overflows) return static_cast<Number>(number);
  } else if (value_->IsString()) {
    if (const auto number = try_parse_number<Number>(get_string_view(*value_))) return *number;
  }
  reject_value(expected);
}

bool JsonCursor::get_boolean() const {
  return value_->IsBool() ? value_->GetBool() : get_integer(0, 1) == 1;
}

double JsonCursor::get_double() const { return get_number<double>("a number"); }
float JsonCursor::get_float() const { return get_number<float>("a 32-bit floating-point number"); }

int64_t JsonCursor::get_integer(int64_t min, int64_t max) const {
  const auto integer = get_number<int64_t>("an integer");
  if (integer < min || integer > max)
    reject_value(fmt::format("an integer from {} to {}", min, max));
  return integer;
}

std::optional<int64_t> JsonCursor::try_get_integer() const {
  if (value_->IsInt64()) return value_->GetInt64();
  return value_->IsString() ? try_parse_number<int64_t>(get_text()) : std::nullopt;
}

std::string JsonCursor::format_number() const {
  if (const auto integer = try_get_integer()) return fmt::to_string(*integer);
  if (!std::isfinite(get_double())) reject_value("a finite number");
  return format_decimal(to_shortest_decimal(get_double()));
}

std::string JsonCursor::describe_value() const {
  if (value_->IsNull()) return "null";
  if (value_->IsObject()) return "an object";
  if (value_->IsArray()) return fmt::format("an array of length {}", value_->Size());
  if (value_->IsInt64()) return fmt::to_string(value_->GetInt64());
  if (value_->IsDouble()) return fmt::to_string(value_->GetDouble());
  if (value_->IsBool()) return value_->GetBool() ? "true" : "false";
  const std::string text = truncate_text(get_string_view(*value_));
  if (find_invalid_utf8(text)) return "a string that is not valid UTF-8";
  return is_number() ? text : fmt::format("\"{}\"", text);
}

void JsonCursor::reject(std::string_view reason) const {
  std::string path;
  find_json_path(*document_->document_, *value_, path);
  throw make_parse_error(document_->description_, fmt::format("${}: {}", path, reason));
}

void JsonCursor::reject_value(std::string_view expected) const {
  reject(fmt::format("expected {}, got {}", expected, describe_value()));
}

}  // namespace dtree
