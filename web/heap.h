// Synchronizes a thread's cached memory size after another thread has grown the memory.
#pragma once

#include <cstdint>

namespace whittle::web {

inline constexpr std::uintptr_t kPageBytes = 1 << 16;

/// Refreshes this thread's cached memory size if `address` exceeds it. V8 bounds-checks bulk operations against it.
inline void syncMemorySize(const void* address) {
  if (reinterpret_cast<std::uintptr_t>(address) / kPageBytes >= __builtin_wasm_memory_size(0))
    __builtin_wasm_memory_grow(0, 0);
}

}  // namespace whittle::web
