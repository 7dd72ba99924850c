// Opcode classification, opcode identities and simple instruction queries.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "ir/function.h"
#include "wasm/cost.h"

namespace whittle::ir {

constexpr bool isBetween(Op op, Op first, Op last) { return first <= op && op <= last; }

/// Returns whether `op` is a binary integer comparison.
constexpr bool isComparison(Op op) {
  return isBetween(op, Op::I32Eq, Op::I32GeU) || isBetween(op, Op::I64Eq, Op::I64GeU);
}
/// Returns whether `op` is a non-vector arithmetic operation, comparison or conversion.
constexpr bool isScalar(Op op) {
  return isBetween(op, Op::I32Eqz, Op::I64Extend32S) || isBetween(op, Op::I32TruncSatF32S, Op::I64TruncSatF64U);
}
constexpr bool isSelect(Op op) { return op == Op::Select || op == Op::SelectTyped; }
constexpr bool isAssumption(Op op) { return Op::Assume <= op && op <= Op::AssumeRelation; }
constexpr bool isTry(Op op) { return op == Op::Try || op == Op::TryTable; }
constexpr bool isDirectCall(Op op) { return op == Op::Call || op == Op::ReturnCall; }
constexpr bool isTableCall(Op op) { return op == Op::CallIndirect || op == Op::ReturnCallIndirect; }
constexpr bool isReferenceCall(Op op) { return op == Op::CallRef || op == Op::ReturnCallRef; }
constexpr bool isTailCall(Op op) {
  return op == Op::ReturnCall || op == Op::ReturnCallIndirect || op == Op::ReturnCallRef;
}
constexpr Op toNonTailCall(Op op) {
  return isDirectCall(op) ? Op::Call : isTableCall(op) ? Op::CallIndirect : Op::CallRef;
}
constexpr bool isScalarLoad(Op op) { return isBetween(op, Op::I32Load, Op::I64Load32U); }
constexpr bool isSignedLoad(Op op) {
  using enum Op;
  return op == I32Load8S || op == I32Load16S || op == I64Load8S || op == I64Load16S || op == I64Load32S;
}
constexpr bool isScalarStore(Op op) { return isBetween(op, Op::I32Store, Op::I64Store32); }
constexpr bool isStructGet(Op op) { return isBetween(op, Op::StructGet, Op::StructGetU); }
constexpr bool isArrayGet(Op op) { return isBetween(op, Op::ArrayGet, Op::ArrayGetU); }

/// Maps `op` from the opcode range starting at `from` to the same offset in the range starting at `to`.
constexpr Op mapToFamily(Op op, Op from, Op to) {
  return static_cast<Op>(static_cast<u32>(op) - static_cast<u32>(from) + static_cast<u32>(to));
}

/// Returns the i32 or f32 counterpart of an i64 or f64 arithmetic or comparison `op`, and any other `op` unchanged.
constexpr Op to32BitOp(Op op) {
  using enum Op;
  if (isBetween(op, I64Eqz, I64GeU)) return mapToFamily(op, I64Eqz, I32Eqz);
  if (isBetween(op, I64Clz, I64Rotr)) return mapToFamily(op, I64Clz, I32Clz);
  if (isBetween(op, F64Eq, F64Ge)) return mapToFamily(op, F64Eq, F32Eq);
  return isBetween(op, F64Abs, F64Copysign) ? mapToFamily(op, F64Abs, F32Abs) : op;
}

constexpr bool isSignedComparison(Op op) {
  op = to32BitOp(op);
  return op == Op::I32LtS || op == Op::I32GtS || op == Op::I32LeS || op == Op::I32GeS;
}

constexpr bool isDivision(Op op) { return isBetween(to32BitOp(op), Op::I32DivS, Op::I32RemU); }

/// The lookup table of `getSwappedOp`. `Nop` means that the operands cannot be swapped.
extern const std::array<Op, wasm::kOpCount> kSwappedOps;

/// Returns `op` for swapped operands. Float arithmetic has no such opcode, since the NaN payload depends on the order.
inline std::optional<Op> getSwappedOp(Op op) {
  const Op swappedOp = kSwappedOps[static_cast<u16>(op)];
  return swappedOp == Op::Nop ? std::nullopt : std::optional(swappedOp);
}

std::optional<Op> getNegatedOp(Op op);

/// Swaps the operands of `inst`, for whose opcode `getSwappedOp` must return a value.
inline void swapOperands(Inst& inst) {
  inst.op = getSwappedOp(inst.op).value_or(inst.op);
  std::swap(inst.operands[0], inst.operands[1]);
}

inline void makeCallDirect(Inst& call, u32 callee) {
  call.operands.pop_back();
  call.op = isTailCall(call.op) ? Op::ReturnCall : Op::Call;
  call.index = callee;
  call.second = 0;
}

inline bool isPinned(const Inst& inst) { return inst.op == Op::Catch || inst.op == Op::Extract; }

inline bool hasCatchAll(const Function& function, std::span<const Edge> handlers) {
  return std::ranges::any_of(handlers,
                             [&](const Edge& edge) { return function[function[edge.target].code[0]].index == kNone; });
}

/// Returns the size in bytes of a use of `inst` that does not take it from the stack.
inline i32 computeReadSize(const Inst& inst) {
  return inst.isFloating() ? static_cast<i32>(wasm::getEncodedSize(inst)) : cost::kAccess;
}

}  // namespace whittle::ir
