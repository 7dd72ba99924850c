// The calling thread also processes items and waits only for those in progress, so workers may start late or never.
#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "support/error.h"
#include "support/futex.h"

namespace whittle {
namespace {

constexpr u32 kMaxChunkItems = 64;

struct Failure {
  u32 item = kNone;
  std::exception_ptr exception;
};

struct Batch {
  u32 itemCount;
  FunctionRef<void(u32)> work;
  std::atomic<u32> nextItem = 0;
  std::array<Failure, kMaxThreads> failures;
};

thread_local u32 threadIndex = 0;

Futex batchGeneration;
/// Number of workers that may be accessing `activeBatch`.
Futex busyWorkers;
std::atomic<Batch*> activeBatch = nullptr;
/// Whether a batch is using the workers. A nested or concurrent call then runs sequentially.
std::atomic<bool> areWorkersInUse = false;
std::atomic<bool> hasWorkers = false;
std::atomic<bool> areWorkersStopped = false;
std::atomic<bool> hasWorkerCrashed = false;

void processItems(Batch& batch) {
  u32 item = 0;
  try {
    for (;;) {
      // Claim chunks to reduce contention on the counter. The first items may be the largest, so chunks start at 1.
      const u32 chunkSize = std::min(item / 128 + 1, kMaxChunkItems);
      item = batch.nextItem.fetch_add(chunkSize);
      if (item >= batch.itemCount) return;
      for (const u32 end = std::min(item + chunkSize, batch.itemCount); item < end; ++item) batch.work(item);
    }
  } catch (...) {
    batch.failures[threadIndex] = {item, std::current_exception()};
    batch.nextItem = batch.itemCount;
  }
}

void leaveBatch() {
  if (--busyWorkers.value == 0) busyWorkers.wakeWaiters();
}

/// Closes the batch in its destructor, because `catch` does not intercept exceptions from JavaScript listeners.
class BatchScope {
 public:
  explicit BatchScope(Batch& batch) : batch_(batch) {
    activeBatch = &batch;
    ++batchGeneration.value;
    batchGeneration.wakeWaiters();
  }
  BatchScope(const BatchScope&) = delete;
  BatchScope& operator=(const BatchScope&) = delete;

  ~BatchScope() {
    batch_.nextItem = batch_.itemCount;
    activeBatch = nullptr;
    for (u32 busy = busyWorkers.value; busy != 0; busy = busyWorkers.value) busyWorkers.waitWhile(busy);
    areWorkersInUse = false;
  }

 private:
  Batch& batch_;
};

}  // namespace

void forEachInParallel(u32 itemCount, FunctionRef<void(u32)> work) {
  if (itemCount < 2 || !hasWorkers || areWorkersInUse.exchange(true)) {
    for (u32 item = 0; item < itemCount; ++item) work(item);
    return;
  }
  Batch batch{itemCount, work};
  {
    const BatchScope scope(batch);
    processItems(batch);
  }
  if (hasWorkerCrashed) throw Error(ErrorCode::Internal, "a worker thread crashed");
  const Failure& first = *std::ranges::min_element(batch.failures, {}, &Failure::item);
  if (first.exception) std::rethrow_exception(first.exception);
}

u32 getThreadIndex() { return threadIndex; }

void runWorker(u32 thread) {
  threadIndex = thread;
  hasWorkers = true;
  for (u32 seen = batchGeneration.value; !areWorkersStopped; seen = batchGeneration.value) {
    ++busyWorkers.value;
    if (Batch* batch = activeBatch) processItems(*batch);
    leaveBatch();
    batchGeneration.waitWhile(seen);
  }
  hasWorkers = false;
}

void stopWorkers() {
  areWorkersStopped = true;
  ++batchGeneration.value;
  batchGeneration.wakeWaiters();
}

void enableWorkers() { areWorkersStopped = false; }

void reportWorkerCrash() {
  hasWorkerCrashed = true;
  leaveBatch();
}

}  // namespace whittle
