// Helpers for the parsers of untrusted model files: XGBoost's, LightGBM's and dtree's own JSON.
// A `description` names the input in error messages, for example "XGBoost model".
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "common/error.h"
#include "model/model.h"

namespace dtree {

// Returns the error "invalid <description>: <reason>".
Error make_parse_error(std::string_view description, std::string_view reason);

// Returns `input` without its byte-order mark. Throws if it is larger than kMaxImportBytes.
std::string_view prepare_input(std::string_view input, std::string_view description);

// Encodes a model that was built from untrusted input. Throws a parse error if it is invalid.
std::string encode_and_validate(Model model, std::string_view description);

// Removes the first token and its `separator` from `text`, and returns the token.
inline std::string_view pop_token(std::string_view& text, char separator) {
  const std::string_view token = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(token.size() + 1, text.size()));
  return token;
}

// Returns nullopt unless all of `text` is a number in the range of `Number`.
template <typename Number>
std::optional<Number> try_parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace dtree
