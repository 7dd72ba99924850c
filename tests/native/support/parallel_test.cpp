#include "support/parallel.h"

#include <atomic>
#include <catch2/catch_test_macros.hpp>

#include "support/worker_threads.h"
#include "testing/cases.h"

using namespace whittle;

TEST_CASE("each item is processed exactly once, for any thread count") {
  for (const u32 threadCount : {1U, 2U, 5U}) {
    const WorkerThreads workers(threadCount);
    for (u32 size = 0; size < 200; size += 7) {
      std::vector<u32> visits(size);
      forEachInParallel(size, [&](u32 item) { ++visits[item]; });
      CHECK(visits == std::vector<u32>(size, 1));
    }
  }
}

TEST_CASE("a worker thread processes items and has a separate PerThread counter") {
  const WorkerThreads workers(2);
  PerThread<u32> counters;
  u32 batchCount = 0;
  for (std::atomic<bool> hasWorkerRun = false; !hasWorkerRun; ++batchCount) {
    forEachInParallel(10, [&](u32) {
      ++counters.getLocal();
      if (getThreadIndex() != 0) hasWorkerRun = true;
      std::this_thread::yield();
    });
  }
  u32 total = 0;
  counters.forEach([&](u32 counter) { total += counter; });
  CHECK(total == 10 * batchCount);
}

TEST_CASE("if several items throw, the error of the lowest index is reported") {
  const WorkerThreads workers(4);
  for (u32 round = 0; round < 50; ++round) {
    const Error error = testing::captureError([] {
      forEachInParallel(100, [](u32 item) {
        std::this_thread::yield();
        if (item >= 40) throw Error(ErrorCode::Invalid, "", item);
      });
    });
    CHECK(error.offset == 40);
  }
}

TEST_CASE("a nested parallel loop runs on the calling thread") {
  const WorkerThreads workers(3);
  std::vector<u32> sums(20);
  forEachInParallel(20, [&](u32 outer) { forEachInParallel(5, [&](u32 inner) { sums[outer] += inner; }); });
  CHECK(sums == std::vector<u32>(20, 10));
}
