// Classification of SIMD instructions. The family, shapes and signedness are parsed from the instruction name.
#pragma once

#include "analysis/lanes.h"

namespace whittle::analysis {

// clang-format off
enum class Family : u8 {
  // Each result lane depends only on the same lane of the operands.
  Plain, Compare, Shift, Absolute, Negate, MinMax, PseudoMinMax, Saturating, Average, Q15Product,
  CountBits, Splat, Replace,
  // Lanes change width or index.
  Extend, ExtendedProduct, PairwiseSum, Dot, Narrow, Convert, Swizzle,
  // The result is a scalar.
  Extract, AllTrue, Bitmask,
};
// clang-format on

struct LaneForm {
  Family family;
  /// The scalar opcode for the lane type, if the family has one.
  wasm::Op scalar;
  LaneShapes shapes;
  bool isSigned;
  bool isHigh;  ///< Reads the upper half of the operands.
};

std::optional<LaneForm> findLaneForm(wasm::Op op);

}  // namespace whittle::analysis
