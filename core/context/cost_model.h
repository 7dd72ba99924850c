// The cost model: size and speed thresholds per level and block weight. They are compared with sizes from wasm/cost.h.
#pragma once

#include "context/levels.h"

namespace whittle {

/// Estimated execution frequency of a block, relative to `kDefaultWeight`. Loop nesting is not included.
using Weight = u16;
inline constexpr Weight kColdWeight = 0;
inline constexpr Weight kDefaultWeight = 1;
inline constexpr Weight kMinHotWeight = 16;
inline constexpr Weight kMaxWeight = UINT16_MAX;
/// The assumed frequency multiplier for the blocks of a loop.
inline constexpr Weight kLoopWeight = 4;

enum class Objective : u8 {
  /// Applies no transformation that trades size against speed.
  Neutral,
  /// Prefers speed to size: applies the speed rules, and does not rematerialize.
  Speed,
  /// Minimizes the compressed size, which favours repetitive code over short code.
  Download,
  /// Minimizes bytes at the cost of speed and compressibility: merged conditions, uncommon encodings, outlining.
  Size,
};

struct CostModel {
  Objective objective;
  /// Maximum growth in bytes from inlining a loop-free callee, per unit of the call's weight.
  i32 inlineThreshold;
  /// Maximum size of a function that is inlined into its only caller. Inlining renumbers its locals, which reduces
  /// LZ matches with similar functions, and a very large body lengthens local indices and branch depths.
  u32 maxSingleCallerBytes;
  /// Minimum body size for merging similar functions. A smaller duplicate compresses to less than a thunk.
  u32 minSharedBodyBytes;
  /// Maximum number of instructions of one branch arm that may be executed speculatively.
  u32 maxSpeculatedInsts;
  /// Minimum bytes that a merged tail must save, to offset its jump and the loss of a compressible repetition.
  i32 minTailSavings;
  /// Minimum bytes that a block result must save. The local writes that it replaces compress very well.
  i32 minBlockResultSavings;
};

/// Cold code at a speed level gets the model of `Os`, and hot code at `Os` gets that of `O2`.
const CostModel& selectCostModel(Level level, Weight weight);

}  // namespace whittle
