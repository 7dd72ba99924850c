// An atomic integer that threads can block on until it changes.
#pragma once

#include <atomic>

#include "support/integers.h"

namespace whittle {

/// False on a browser's main thread, which cannot block and must spin instead.
inline thread_local bool canBlock = true;

struct Futex {
  void waitWhile(u32 old) {
    // Spin first: waking a thread takes longer than the typical interval between batches.
    constexpr u32 kSpins = 1 << 12;
    for (u32 spins = 0; value == old; ++spins)
      if (spins >= kSpins && canBlock) sleepWhile(old);
  }

#ifdef __wasm__
  void sleepWhile(u32 old) { __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&value), old, -1); }
  void wakeWaiters() { __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&value), kNone); }
#else
  void sleepWhile(u32 old) const { value.wait(old); }
  void wakeWaiters() { value.notify_all(); }
#endif

  std::atomic<u32> value = 0;
};

}  // namespace whittle
