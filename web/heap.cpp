#include "heap.h"

#include <emscripten/heap.h>
#include <sched.h>

#include <algorithm>

#include "support/futex.h"

// Overrides of Emscripten's system functions, which need a JavaScript runtime that worker threads do not have.

/// Sleeps briefly on behalf of a spin lock, so that the lock holder can run when threads outnumber cores.
extern "C" int sched_yield() {
  constexpr long long kSleepNanoseconds = 20'000;
  int futexWord = 0;
  if (whittle::canBlock) __builtin_wasm_memory_atomic_wait32(&futexWord, 0, kSleepNanoseconds);
  return 0;
}

/// Grows the memory to at least `bytes`. `malloc` calls this with its lock held.
extern "C" int emscripten_resize_heap(size_t bytes) {
  constexpr size_t kFailed = SIZE_MAX;
  constexpr size_t kMaxExtraPages = 128;
  const size_t pages = __builtin_wasm_memory_grow(0, 0);
  const size_t requestedPages = (bytes - 1) / whittle::web::kPageBytes + 1;
  if (requestedPages <= pages) return 1;
  const size_t extraPages = std::min(requestedPages / 2, kMaxExtraPages);
  return __builtin_wasm_memory_grow(0, requestedPages - pages + extraPages) != kFailed ||
         __builtin_wasm_memory_grow(0, requestedPages - pages) != kFailed;
}
