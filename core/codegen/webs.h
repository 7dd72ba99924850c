// Webs: groups of values that share one local.
#pragma once

#include "codegen/liveness.h"
#include "support/union_find.h"

namespace whittle::codegen {

/// Each value starts in a singleton web. The live ranges of a web's members never overlap.
class Webs {
 public:
  Webs(Liveness& liveness, u32 valueCount) : liveness_(liveness), sets_(valueCount), rangeIndices_(valueCount, kNone) {
    ranges_.reserve(valueCount);
  }

  /// Returns the representative of the web of `value`, which determines the type of its local.
  Value findLeader(Value value) { return sets_.find(value); }

  LiveRange& getRange(Value value) {
    u32& index = rangeIndices_[findLeader(value)];
    if (index == kNone) {
      index = count(ranges_);
      ranges_.push_back(liveness_.computeRange(value));
    }
    return ranges_[index];
  }

  /// Merges the webs of `first` and `second` unless they interfere. The leader of `first` remains the leader.
  bool tryMergeWebs(Value first, Value second) {
    if (findLeader(first) == findLeader(second)) return true;
    LiveRange& kept = getRange(first);
    LiveRange& added = getRange(second);
    if (kept.overlaps(added)) return false;
    if (kept.getIntervalCount() < added.getIntervalCount()) std::swap(kept, added);
    kept.add(std::exchange(added, {}));
    sets_.unite(first, second);
    return true;
  }

  /// Adds `copy`, which was created after liveness analysis, to the web of `member`.
  void addCopy(Value member, Value copy, const LiveRange& range) {
    getRange(member).add(range);
    sets_.unite(member, copy);
  }

 private:
  Liveness& liveness_;
  UnionFind<Value> sets_;
  IdVector<Value, u32> rangeIndices_;
  std::vector<LiveRange> ranges_;  ///< Reserved up front, so that references stay valid.
};

}  // namespace whittle::codegen
