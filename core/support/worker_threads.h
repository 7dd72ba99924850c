// Worker threads for native builds. In the engine, JavaScript starts the workers.
#pragma once

#include <algorithm>
#include <thread>
#include <vector>

#include "support/parallel.h"

namespace whittle {

/// A pool of `threadCount` threads, including the calling thread. At most one instance may exist at a time.
class WorkerThreads {
 public:
  explicit WorkerThreads(u32 threadCount) {
    enableWorkers();
    for (u32 thread = 1; thread < std::min(threadCount, kMaxThreads); ++thread)
      workers_.emplace_back(runWorker, thread);
  }
  WorkerThreads(const WorkerThreads&) = delete;
  WorkerThreads& operator=(const WorkerThreads&) = delete;

  ~WorkerThreads() { stopWorkers(); }

 private:
  std::vector<std::jthread> workers_;
};

}  // namespace whittle
