#include "ir/operators.h"

#include <array>

namespace whittle::ir {
namespace {

/// Maps `comparison` through `permutation`, which indexes eq, ne, lt_s, lt_u, gt_s, gt_u, le_s, le_u, ge_s and ge_u.
constexpr Op permuteComparison(Op comparison, const std::array<u8, 10>& permutation) {
  const u32 first = static_cast<u32>(comparison <= Op::I32GeU ? Op::I32Eq : Op::I64Eq);
  return static_cast<Op>(first + permutation[static_cast<u32>(comparison) - first]);
}

constexpr Op computeSwappedOp(Op op) {
  using enum Op;
  if (isComparison(op)) return permuteComparison(op, {0, 1, 4, 5, 2, 3, 8, 9, 6, 7});
  switch (op) {
      // clang-format off
    case I32Add: case I32Mul: case I32And: case I32Or: case I32Xor:
    case I64Add: case I64Mul: case I64And: case I64Or: case I64Xor:
    case F32Eq: case F32Ne: case F64Eq: case F64Ne: case RefEq:
    case V128And: case V128Or: case V128Xor:
    case I8x16Add: case I16x8Add: case I32x4Add: case I64x2Add: case I16x8Mul: case I32x4Mul: case I64x2Mul:
      return op;
    // clang-format on
    case F32Lt: return F32Gt;
    case F32Gt: return F32Lt;
    case F32Le: return F32Ge;
    case F32Ge: return F32Le;
    case F64Lt: return F64Gt;
    case F64Gt: return F64Lt;
    case F64Le: return F64Ge;
    case F64Ge: return F64Le;
    default: return Nop;
  }
}

}  // namespace

constexpr std::array<Op, wasm::kOpCount> kSwappedOps = [] {
  std::array<Op, wasm::kOpCount> swappedOps{};
  for (u16 op = 0; op < wasm::kOpCount; ++op) swappedOps[op] = computeSwappedOp(Op{op});
  return swappedOps;
}();

std::optional<Op> getNegatedOp(Op op) {
  using enum Op;
  if (isComparison(op)) return permuteComparison(op, {1, 0, 8, 9, 6, 7, 4, 5, 2, 3});
  switch (op) {
    case F32Eq: return F32Ne;
    case F32Ne: return F32Eq;
    case F64Eq: return F64Ne;
    case F64Ne: return F64Eq;
    default: return std::nullopt;
  }
}

}  // namespace whittle::ir
