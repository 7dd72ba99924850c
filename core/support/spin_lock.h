// A lock for critical sections of a few instructions. It spins because a browser's main thread must not block.
#pragma once

#include <sched.h>

#include <atomic>

namespace whittle {

class SpinLock {
 public:
  void lock() {
    for (unsigned spins = 1; isLocked_.exchange(true); ++spins)
      if (spins % 256 == 0) sched_yield();
  }
  void unlock() { isLocked_ = false; }

 private:
  std::atomic<bool> isLocked_ = false;
};

}  // namespace whittle
