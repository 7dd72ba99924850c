// A monotonic clock that is also available on worker threads.
#pragma once

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#else
#include <chrono>
#endif

namespace whittle {

/// Only the difference between two readings on one thread is meaningful.
inline double readClockMilliseconds() {
#ifdef __EMSCRIPTEN__
  // `steady_clock` needs Emscripten's runtime, which a worker thread lacks. npm/src/worker-thread.ts supplies this.
  return emscripten_get_now();
#else
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

}  // namespace whittle
