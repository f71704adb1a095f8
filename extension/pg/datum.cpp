#include "pg/datum.h"

#include <algorithm>

namespace dtree::pg {
namespace {

// `convert` is pg_server_to_any or pg_any_to_server. ASCII is the same in all server encodings.
template <typename Convert>
std::string_view convert_encoding(std::string_view text, Convert convert) {
  if (GetDatabaseEncoding() == PG_UTF8 ||
      std::ranges::none_of(text, [](char c) { return IS_HIGHBIT_SET(c); })) {
    return text;
  }
  const char* result =
      call_postgres([&] { return convert(text.data(), static_cast<int>(text.size()), PG_UTF8); });
  return result == text.data() ? text : result;
}

}  // namespace

std::string_view to_utf8(std::string_view server_text) {
  return convert_encoding(server_text, pg_server_to_any);
}

std::string_view from_utf8(std::string_view utf8_text) {
  return convert_encoding(utf8_text, pg_any_to_server);
}

char* make_c_string(std::string_view text) {
  text = from_utf8(text);
  auto* copy = static_cast<char*>(allocate_in_context(text.size() + 1));
  *std::ranges::copy(text, copy).out = '\0';
  return copy;
}

std::string_view format_jsonb(Datum jsonb) {
  return to_utf8(
      DatumGetCString(call_postgres([&] { return DirectFunctionCall1(jsonb_out, jsonb); })));
}

std::vector<std::string> get_text_array(Datum array) {
  Datum* datums = nullptr;
  bool* nulls = nullptr;
  int element_count = 0;
  call_postgres([&] {
    deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &datums, &nulls,
                      &element_count);
  });
  std::vector<std::string> elements;
  for (int i = 0; i < element_count; ++i) {
    if (!nulls[i]) elements.emplace_back(get_utf8_text(datums[i]));
  }
  return elements;
}

Datum make_bytea_datum(std::string_view bytes) {
  void* value = allocate_in_context(VARHDRSZ + bytes.size());
  SET_VARSIZE(value, VARHDRSZ + bytes.size());
  std::ranges::copy(bytes, VARDATA(value));
  return PointerGetDatum(value);
}

Datum make_jsonb_datum(std::string_view json) {
  const char* text = make_c_string(json);
  return call_postgres([&] { return DirectFunctionCall1(jsonb_in, CStringGetDatum(text)); });
}

Datum make_text_array_datum(const std::vector<std::string>& elements) {
  std::vector<Datum> datums(elements.size());
  std::ranges::transform(elements, datums.begin(), make_text_datum);
  return PointerGetDatum(call_postgres([&] {
    return construct_array(datums.data(), static_cast<int>(datums.size()), TEXTOID, -1, false,
                           TYPALIGN_INT);
  }));
}

}  // namespace dtree::pg
