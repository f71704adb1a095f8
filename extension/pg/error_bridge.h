// Converts between PostgreSQL errors and C++ exceptions.
//
// PostgreSQL raises an error with longjmp, which skips C++ destructors. A C++ exception skips the
// PG_TRY blocks of PostgreSQL's C code. So two invariants must hold: no longjmp crosses a frame
// that has a destructor to run, and no exception crosses a PostgreSQL frame. Each is enforced where
// control passes from one language to the other:
//
//   executor                    C
//     DTREE_FUNCTION wrapper    catches every exception, then calls ereport
//       function body, core     C++; throws exceptions and may own resources
//         call_postgres         catches the longjmp with PG_CATCH, then throws
//           PostgreSQL function C; calls ereport
//
// For example, if jsonb_in rejects its input, call_postgres copies the ErrorData and throws it. The
// C++ frames unwind, and the wrapper passes the ErrorData to ReThrowError, so the client sees the
// original error. A dtree::Error from the core takes only the second step, and its ErrorCode
// determines the SQLSTATE.
//
// call_postgres starts no subtransaction, so locks and buffer pins are released only when the
// transaction aborts. Its exception must therefore always propagate to the wrapper.
//
// Only the backend's main thread may use this file, or any other part of PostgreSQL.
#pragma once

#include <type_traits>
#include <utility>

#include "pg/compat.h"

namespace dtree::pg {

// Runs `callback(argument)` inside PG_TRY. This is the non-template part of call_postgres.
void run_with_error_handler(void (*callback)(void*), void* argument);

// Returns `callback()`, and converts a PostgreSQL error into an exception. `callback` must not own
// an object that has a destructor, and must not throw.
template <typename Callback>
auto call_postgres(Callback callback) {
  using Result = decltype(callback());
  if constexpr (std::is_void_v<Result>) {
    run_with_error_handler([](void* closure) { (*static_cast<Callback*>(closure))(); }, &callback);
  } else {
    static_assert(std::is_trivially_destructible_v<Result>);
    Result result{};
    auto store_result = [&] { result = callback(); };
    run_with_error_handler(
        [](void* closure) { (*static_cast<decltype(store_result)*>(closure))(); }, &store_result);
    return result;
  }
}

// Acts like CHECK_FOR_INTERRUPTS, but throws if the statement was cancelled.
inline void process_pending_interrupts() {
  if (INTERRUPTS_PENDING_CONDITION()) call_postgres([] { ProcessInterrupts(); });
}

// A longjmp out of a catch block would leak the exception, so the conversion takes two steps:
// save_current_exception runs inside the block, and raise_pending_error runs after it.
void save_current_exception() noexcept;
[[noreturn]] void raise_pending_error();

// Defines the SQL-callable C function dtree_<name>. The body follows the macro, receives `fcinfo`
// and may throw.
#define DTREE_FUNCTION(name)                                \
  static Datum name##_body(FunctionCallInfo);               \
  extern "C" {                                              \
  PG_FUNCTION_INFO_V1(dtree_##name);                        \
  PGDLLEXPORT Datum dtree_##name(FunctionCallInfo fcinfo) { \
    try {                                                   \
      return name##_body(fcinfo);                           \
    } catch (...) {                                         \
      ::dtree::pg::save_current_exception();                \
    }                                                       \
    ::dtree::pg::raise_pending_error();                     \
  }                                                         \
  }                                                         \
  static Datum name##_body(FunctionCallInfo fcinfo)

// Assigns `value` to a PostgreSQL global variable, such as CurrentMemoryContext, and restores the
// previous value at the end of the scope, including after an exception.
template <typename T>
class ScopedAssignment {
 public:
  ScopedAssignment(T& variable, T value)
      : variable_(variable), previous_value_(std::exchange(variable, value)) {}
  ScopedAssignment(const ScopedAssignment&) = delete;
  ScopedAssignment& operator=(const ScopedAssignment&) = delete;
  ~ScopedAssignment() { variable_ = previous_value_; }

 private:
  T& variable_;
  T previous_value_;
};

}  // namespace dtree::pg
