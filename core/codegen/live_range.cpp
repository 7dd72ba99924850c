#include "codegen/live_range.h"

#include <algorithm>

namespace whittle::codegen {

bool LiveRange::overlaps(const LiveRange& other) const {
  const bool isShorter = getIntervalCount() < other.getIntervalCount();
  const LiveRange& searched = isShorter ? other : *this;
  return std::ranges::any_of((isShorter ? *this : other).intervals_,
                             [&](Interval interval) { return searched.overlaps(interval); });
}

void LiveRange::insert(Interval interval) {
  Interval* first = std::ranges::lower_bound(intervals_, interval.start, {}, &Interval::end);
  Interval* last = first;
  for (; last != intervals_.end() && last->start <= interval.end; ++last)
    interval = {std::min(interval.start, last->start), std::max(interval.end, last->end)};
  if (first == last) return intervals_.insert(static_cast<u32>(first - intervals_.begin()), interval);
  *first = interval;
  if (first + 1 != last)
    intervals_.truncate(static_cast<u32>(std::move(last, intervals_.end(), first + 1) - intervals_.begin()));
}

}  // namespace whittle::codegen
