#include "pg/error_bridge.h"

#include <array>
#include <new>
#include <optional>
#include <system_error>

#include "common/error.h"
#include "pg/spelling_suggestion.h"

namespace dtree::pg {
namespace {

// Carries a PostgreSQL error through C++ frames. A memory context owns `data`.
struct PostgresError : std::exception {
  explicit PostgresError(ErrorData* error_data) : data(error_data) {}

  ErrorData* data;
};

// The saved exception has static storage, because raise_pending_error exits by longjmp and could
// not destroy a local variable. At most one member is set.
struct PendingError {
  ErrorData* postgres_error = nullptr;
  std::optional<Error> core_error;
  bool is_out_of_memory = false;
  bool is_out_of_threads = false;
  std::array<char, 256> unexpected_message{};
} pending_error;

int get_sqlstate(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument: return ERRCODE_INVALID_PARAMETER_VALUE;
    case ErrorCode::kInvalidText: return ERRCODE_INVALID_TEXT_REPRESENTATION;
    case ErrorCode::kNullValue: return ERRCODE_NULL_VALUE_NOT_ALLOWED;
    case ErrorCode::kOutOfRange: return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case ErrorCode::kUndefinedColumn: return ERRCODE_UNDEFINED_COLUMN;
    case ErrorCode::kAmbiguousColumn: return ERRCODE_AMBIGUOUS_COLUMN;
    case ErrorCode::kTypeMismatch: return ERRCODE_DATATYPE_MISMATCH;
    case ErrorCode::kInvalidModel: return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case ErrorCode::kNotSupported: return ERRCODE_FEATURE_NOT_SUPPORTED;
    case ErrorCode::kLimitExceeded: return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case ErrorCode::kConfigurationLimitExceeded: return ERRCODE_CONFIGURATION_LIMIT_EXCEEDED;
  }
  return ERRCODE_INTERNAL_ERROR;
}

[[noreturn]] void raise_core_error(const Error& error) {
  const char* message = to_server_encoding(error.message());
  const char* detail = to_server_encoding(error.detail());
  const char* suggestion = find_spelling_suggestion(error.invalid_name(), error.valid_names());
  const char* hint = suggestion != nullptr ? psprintf("Did you mean \"%s\"?", suggestion)
                                           : to_server_encoding(error.hint());
  ereport(ERROR, errcode(get_sqlstate(error.code())), errmsg_internal("%s", message),
          *detail != '\0' ? errdetail_internal("%s", detail) : 0,
          *hint != '\0' ? errhint("%s", hint) : 0);
}

}  // namespace

void run_with_error_handler(void (*callback)(void*), void* argument) {
  MemoryContext caller_context = CurrentMemoryContext;
  ErrorData* volatile error_data = nullptr;
  PG_TRY();
  { callback(argument); }
  PG_CATCH();
  {
    MemoryContextSwitchTo(caller_context);
    error_data = CopyErrorData();
    FlushErrorState();
  }
  PG_END_TRY();
  if (error_data != nullptr) throw PostgresError(error_data);
}

void save_current_exception() noexcept {
  pending_error = {};
  try {
    throw;
  } catch (const PostgresError& error) {
    pending_error.postgres_error = error.data;
  } catch (Error& error) {
    pending_error.core_error = std::move(error);
  } catch (const std::bad_alloc&) {
    pending_error.is_out_of_memory = true;
  } catch (const std::system_error&) {
    // The constructor of std::thread throws this.
    pending_error.is_out_of_threads = true;
  } catch (const std::exception& error) {
    strlcpy(pending_error.unexpected_message.data(), error.what(),
            pending_error.unexpected_message.size());
  }
}

void raise_pending_error() {
  if (pending_error.postgres_error != nullptr) ReThrowError(pending_error.postgres_error);
  if (pending_error.core_error) raise_core_error(*pending_error.core_error);
  if (pending_error.is_out_of_memory) {
    ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
            errhint("Train on fewer rows or columns, or use a smaller model."));
  }
  if (pending_error.is_out_of_threads) {
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES), errmsg("could not start a thread"),
            errhint("Lower dtree.max_threads, or raise the system's limit on processes."));
  }
  ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR),
          errmsg_internal("unexpected C++ exception in dtree: %s",
                          pending_error.unexpected_message.data()));
}

}  // namespace dtree::pg
