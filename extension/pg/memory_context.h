// Memory and C++ objects that a PostgreSQL memory context owns.
#pragma once

#include <new>
#include <utility>

#include "pg/error_bridge.h"

namespace dtree::pg {

// Allocates in CurrentMemoryContext like palloc, but throws std::bad_alloc on failure.
inline void* allocate_in_context(size_t byte_count) {
  void* block =
      AllocSizeIsValid(byte_count) ? palloc_extended(byte_count, MCXT_ALLOC_NO_OOM) : nullptr;
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

// Constructs a T on the C++ heap, and destroys it when `context` is reset or deleted. PostgreSQL
// also does that after an error, so the object cannot leak.
template <typename T, typename... Args>
T* make_in_context(MemoryContext context, Args&&... args) {
  auto* callback = static_cast<MemoryContextCallback*>(
      call_postgres([&] { return MemoryContextAlloc(context, sizeof(MemoryContextCallback)); }));
  T* object = new T(std::forward<Args>(args)...);
  *callback = {[](void* pointer) { delete static_cast<T*>(pointer); }, object, nullptr};
  MemoryContextRegisterResetCallback(context, callback);
  return object;
}

// Returns the T in fn_extra, which persists across the calls from one call site (one occurrence of
// the function in a query). The first call constructs it from `args`.
template <typename T, typename... Args>
T& get_call_site_state(FunctionCallInfo fcinfo, Args&&... args) {
  FmgrInfo& flinfo = *fcinfo->flinfo;
  if (flinfo.fn_extra == nullptr) [[unlikely]] {
    flinfo.fn_extra = make_in_context<T>(flinfo.fn_mcxt, std::forward<Args>(args)...);
  }
  return *static_cast<T*>(flinfo.fn_extra);
}

}  // namespace dtree::pg
