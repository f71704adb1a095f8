// The exception type for errors that are reported to the user. The extension converts it to an
// ereport with the same message, detail and hint.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dtree {

// extension/pg/error_bridge.cpp maps each code to one SQLSTATE.
enum class ErrorCode {
  kInvalidArgument,
  kInvalidText,
  kNullValue,
  kOutOfRange,
  kUndefinedColumn,
  kAmbiguousColumn,
  kTypeMismatch,
  kInvalidModel,
  kNotSupported,
  kLimitExceeded,
  kConfigurationLimitExceeded,
};

class Error : public std::exception {
 public:
  template <typename... Args>
  Error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args)
      : code_(code), message_(fmt::format(format, std::forward<Args>(args)...)) {}

  template <typename... Args>
  Error&& with_detail(fmt::format_string<Args...> format, Args&&... args) && {
    detail_ = fmt::format(format, std::forward<Args>(args)...);
    return std::move(*this);
  }

  template <typename... Args>
  Error&& with_hint(fmt::format_string<Args...> format, Args&&... args) && {
    hint_ = fmt::format(format, std::forward<Args>(args)...);
    return std::move(*this);
  }

  // Makes the error report suggest the entry of `valid_names` that is closest to `invalid_name`.
  Error&& with_suggestions(std::string_view invalid_name, std::vector<std::string> valid_names) && {
    invalid_name_ = invalid_name;
    valid_names_ = std::move(valid_names);
    return std::move(*this);
  }

  const char* what() const noexcept override { return message_.c_str(); }
  ErrorCode code() const { return code_; }
  const std::string& message() const { return message_; }
  const std::string& detail() const { return detail_; }
  const std::string& hint() const { return hint_; }
  const std::string& invalid_name() const { return invalid_name_; }
  const std::vector<std::string>& valid_names() const { return valid_names_; }

 private:
  ErrorCode code_;
  std::string message_;
  std::string detail_;
  std::string hint_;
  std::string invalid_name_;
  std::vector<std::string> valid_names_;
};

// Shortens the UTF-8 `text` to at most 80 bytes plus an ellipsis, for quoting in a message.
std::string truncate_text(std::string_view text);

// Formats `names` as `"a", "b", "c"`. Names after the 30th are only counted.
std::string format_quoted_list(const std::vector<std::string>& names);

}  // namespace dtree
