// Reports a job's progress to a listener, monotonically and in steps of at least 1%.
#pragma once

#include <atomic>

#include "support/parallel.h"

namespace whittle {

/// Receives the completed fraction of the work, from 0 to 1.
using ProgressListener = FunctionRef<void(double)>;

class Progress {
 public:
  explicit Progress(ProgressListener listener = {}) : listener_(listener) {}

  /// Ends the current phase, and begins one that finishes at the fraction `end`.
  void beginPhase(double end) {
    reportFraction(start_ = std::exchange(end_, end));
    setTotalWork(0);
  }
  /// Sets the number of work units in the current phase.
  void setTotalWork(u64 work) {
    totalWork_ = work + 1;
    completedWork_ = 0;
  }
  /// Adds `work` completed units. Thread-safe; only the job's main thread calls the listener.
  void advanceWork(u64 work) {
    const u64 completed = std::min(completedWork_ += work, totalWork_);
    if (getThreadIndex() == 0)
      reportFraction(start_ + (end_ - start_) * static_cast<double>(completed) / static_cast<double>(totalWork_));
  }
  void reportFraction(double fraction) {
    if (listener_ && (fraction >= reported_ + 0.01 || fraction == 1)) listener_(reported_ = fraction);
  }

 private:
  ProgressListener listener_;
  double start_ = 0;
  double end_ = 0;
  double reported_ = 0;
  u64 totalWork_ = 1;
  std::atomic<u64> completedWork_ = 0;
};

}  // namespace whittle
