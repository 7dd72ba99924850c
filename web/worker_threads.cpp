// Worker thread entry points, called from JavaScript (npm/src/worker-thread.ts). A worker thread is another instance of
// the engine on the same memory, with a separate stack and thread-local storage (TLS), and without the binding.
#include <emscripten/em_macros.h>

#include <cstdlib>

#include "support/futex.h"
#include "support/parallel.h"

namespace {

constexpr size_t kAlignment = 16;
constexpr size_t kStackBytes = 1 << 18;

}  // namespace

extern "C" {

void __wasm_init_tls(void* storage);

/// The linker initializes the main thread's TLS block, but not the pointers into it that `catch` uses.
[[gnu::constructor(101)]] static void initializeMainThread() { __wasm_init_tls(__builtin_wasm_tls_base()); }

EMSCRIPTEN_KEEPALIVE void forbidSleep() { whittle::canBlock = false; }

/// Allocates a worker's stack and TLS block. Returns the stack top, which is also the TLS base, or null on failure.
EMSCRIPTEN_KEEPALIVE std::byte* reserveWorkerMemory() {
  const size_t storage = (__builtin_wasm_tls_size() / kAlignment + 1) * kAlignment;
  auto* block = static_cast<std::byte*>(std::aligned_alloc(kAlignment, kStackBytes + storage));
  return block == nullptr ? nullptr : block + kStackBytes;
}

/// Runs the loop of worker `thread`, and never returns. The caller must have set the stack pointer to `reserved`.
EMSCRIPTEN_KEEPALIVE void runWorkerThread(std::byte* reserved, whittle::u32 thread) {
  __wasm_init_tls(reserved);
  // Must not be inlined: compilers assume that the TLS base is constant within a function.
  [[clang::noinline]] whittle::runWorker(thread);
}

EMSCRIPTEN_KEEPALIVE void reportWorkerCrash() { whittle::reportWorkerCrash(); }

}  // extern "C"
