// Live ranges: the positions in a function at which a local holds a value that may still be read.
#pragma once

#include "support/small_vector.h"

namespace whittle::codegen {

struct Interval {
  u32 start;
  u32 end;  ///< Exclusive.
};

class LiveRange {
 public:
  bool empty() const { return intervals_.empty(); }
  u32 getStart() const { return intervals_.front().start; }
  u32 getEnd() const { return intervals_.back().end; }
  std::span<const Interval> getIntervals() const { return intervals_; }
  u32 getIntervalCount() const { return intervals_.size(); }

  bool overlaps(Interval interval) const {
    return !empty() && interval.start < getEnd() &&
           std::ranges::upper_bound(intervals_, interval.start, {}, &Interval::end)->start < interval.end;
  }
  bool overlaps(const LiveRange& other) const;
  void add(Interval interval) {
    if (empty() || interval.start > getEnd()) return intervals_.push_back(interval);
    if (interval.start < intervals_.back().start) return insert(interval);
    intervals_.back().end = std::max(getEnd(), interval.end);
  }
  void add(const LiveRange& other) {
    for (const Interval interval : other.intervals_) add(interval);
  }

 private:
  void insert(Interval interval);

  SmallVector<Interval, 1> intervals_;  ///< Sorted, disjoint and non-adjacent.
};

}  // namespace whittle::codegen
