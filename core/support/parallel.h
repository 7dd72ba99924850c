// Parallel loops on the worker threads that the host provides, if any.
//
// Results must not depend on scheduling, so an item must not read or write data that another item writes.
#pragma once

#include <array>
#include <memory>

#include "support/function_ref.h"
#include "support/integers.h"

namespace whittle {

inline constexpr u32 kMaxThreads = 16;

/// Calls `work` for each index below `itemCount`, starting them in ascending order, and waits for completion. If any
/// calls throw, rethrows the exception with the lowest index.
void forEachInParallel(u32 itemCount, FunctionRef<void(u32 item)> work);

/// Returns the index of the current worker thread, or 0 on any other thread.
u32 getThreadIndex();

/// Runs the current thread as worker `thread`, in [1, `kMaxThreads`), until `stopWorkers` is called.
void runWorker(u32 thread);
/// Makes all current and future `runWorker` calls return, until `enableWorkers` is called.
void stopWorkers();
void enableWorkers();
/// Fails the current batch. Called by a worker that exited `runWorker` without unwinding.
void reportWorkerCrash();

/// Per-thread storage, such as a scratch buffer or a counter, constructed on first use.
template <typename T>
class PerThread {
 public:
  T& getLocal(auto&... args) {
    std::unique_ptr<T>& instance = values_[getThreadIndex()];
    if (!instance) instance = std::make_unique<T>(args...);
    return *instance;
  }

  void forEach(auto visit) const {
    for (const std::unique_ptr<T>& value : values_)
      if (value) visit(*value);
  }

 private:
  std::array<std::unique_ptr<T>, kMaxThreads> values_;
};

}  // namespace whittle
