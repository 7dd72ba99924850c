// Liveness analysis for SSA values, computed on demand for one value at a time.
#pragma once

#include <optional>

#include "codegen/live_range.h"
#include "codegen/plan.h"

namespace whittle::codegen {

/// A program point. Positions increase within each block and across blocks.
struct Point {
  BlockId block;
  u32 position = 0;
};

/// A snapshot: results describe the function at construction time and use the block ids of `cfg`.
class Liveness {
 public:
  Liveness(const Function& function, const Cfg& cfg);

  LiveRange computeRange(Value value);
  /// Returns the live range of a value written at `definition` and read at `uses`, or `nullopt` if it overlaps
  /// `occupied`. The result may omit `knownRange`, the range already computed for other uses of the same definition.
  std::optional<LiveRange> computeDisjointRange(const LiveRange& occupied, Point definition,
                                                std::span<const Point> uses, const LiveRange& knownRange = {});

  u32 getUseCount(Value value) const { return count(uses_[value.index]); }
  /// Returns the point at which the function parameters and the initial zeros of locals are written.
  static Point getEntryPoint() { return {kEntry, 0}; }
  /// Returns the write point of a copy inserted just before the terminator of `block`.
  Point getCopyPoint(BlockId block) const { return {block, getBlockEnd(block) - 3}; }
  /// Returns the point at which the edges of `block` read their arguments.
  Point getExitPoint(BlockId block) const { return {block, getBlockEnd(block) - 1}; }

 private:
  struct BlockState {
    u32 start = 0;
    /// For a handler: the positions of the try body. A value that the handler reads is live throughout them.
    Interval tryBody{0, 0};
    /// The maximum end of all loops that start at or before this block.
    BlockId loopsEnd;
    u32 visitEpoch = 0;
    u32 liveUntil = 0;
  };

  u32 getBlockEnd(BlockId block) const { return blocks_[block.getNextId()].start; }
  void findTryBodies(const Function& function);
  LiveRange approximateRange(Point definition, std::span<const Point> uses) const;
  void sortReachedBlocks();
  void markBlockLive(BlockId block, u32 until);

  const Cfg& cfg_;
  bool hasScopes_;
  IdVector<BlockId, BlockState> blocks_;
  IdVector<Value, Point> definitions_;
  Buckets<Point> uses_;
  std::vector<BlockId> reached_;
  u32 epoch_ = 0;
  /// Remaining block visits. Once exhausted, each range is approximated by a single interval.
  i64 budget_;
};

}  // namespace whittle::codegen
