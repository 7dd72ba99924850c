// Demanded bits: simplifies integer operations when the results differ only in bits that no use depends on.
//
//   (i32.store8 P (i32.and X (i32.const 255)))  =>  (i32.store8 P X)
//
// A backward walk visits all uses of a value before its definition. Back edges and unknown users demand all bits.
#include "ir/operators.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;
using enum wasm::Op;

const Rewrite kUndemandedBits{kDemandedBits, "unseen-change",
                              "A mask or an extension that changes only unused bits is removed."};
const Rewrite kShorterMask{kDemandedBits, "shorter-mask", "A constant is shortened by changing unused bits."};
const Rewrite kUndemandedSign{kDemandedBits, "unseen-sign",
                              "The sign-extended bits are unused, so the unsigned form is used."};

constexpr u64 kAllBits = ~u64{0};

u32 getBitWidth(const Inst& inst) { return inst.result == ValType::I32 ? 32 : 64; }
/// Sets all bits below the highest of `bits`. A sum or product demands them, as carries propagate upwards.
u64 fillLowBits(u64 bits) { return makeLowMask(static_cast<u32>(std::bit_width(bits))); }

/// Returns the source width of the sign extension `op`, or 0 for any other opcode.
u32 getSourceBits(Op op) {
  if (op == I32Extend8S || op == I64Extend8S) return 8;
  if (op == I32Extend16S || op == I64Extend16S) return 16;
  return op == I64Extend32S ? 32 : 0;
}

class DemandedBits : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    editor_.orderBlocks();
    for (const BlockId id : function_.blocks.getIds().asReversed()) {
      const ir::Block& block = function_[id];
      for (const Edge& edge : block.edges)
        for (u32 i = 0; i < edge.args.size(); ++i)
          demands_[edge.args[i]] |= edge.target > id ? demands_[function_[edge.target].params[i]] : kAllBits;
      for (u32 i = block.code.size(); i-- > 0;) visitValue(block.code[i]);
    }
    if (changed_) function_.applyReplacements();
    return changed_;
  }

 private:
  void visitValue(Value value) {
    const u64 demand = demands_[value] & makeLowMask(getBitWidth(function_[value]));
    if (function_[value].result.isInteger() && demand != 0) {
      if (const Value equivalent = findEqualValue(function_[value], demand);
          equivalent && editor_.isEnabled(kUndemandedBits)) {
        editor_.record(kUndemandedBits, value, equivalent);
        function_.setReplacement(value, equivalent);
        demands_[equivalent] |= demand;
        changed_ = true;
        return;
      }
      relaxOperation(value, demand);
    }
    if (const Inst& user = function_[value]; isScalarStore(user.op) || isBetween(to32BitOp(user.op), I32Shl, I32Rotr))
      shrinkConstant(value, computeDemand(user, 1, demand));
    const Inst& inst = function_[value];
    for (u32 i = 0; i < inst.operands.size(); ++i)
      if (!function_[inst.operands[i]].isFloating()) demands_[inst.operands[i]] |= computeDemand(inst, i, demand);
  }

  std::optional<u64> getConstantOperand(const Inst& inst) const {
    if (inst.operands.size() != 2 || !function_[inst.operands[1]].isInteger()) return std::nullopt;
    return function_[inst.operands[1]].getBits();
  }

  /// Returns an existing value that equals the result of `inst` in the bits of `demand`, if there is one.
  Value findEqualValue(const Inst& inst, u64 demand) const {
    if (!isScalar(inst.op) || function_[inst.operands[0]].isFloating()) return {};
    const Value left = inst.operands[0];
    if (getSourceBits(inst.op) != 0) return (demand & ~makeLowMask(getSourceBits(inst.op))) == 0 ? left : Value();
    const std::optional<u64> constant = getConstantOperand(inst);
    if (!constant) return {};
    switch (to32BitOp(inst.op)) {
      case I32And: return (demand & ~*constant) == 0 ? left : Value();
      case I32Or:
      case I32Xor: return (demand & *constant) == 0 ? left : Value();
      case I32Add: return (fillLowBits(demand) & *constant) == 0 ? left : Value();
      case I32ShrS:
      case I32ShrU: {
        const Inst& inner = function_[left];
        const bool undoesShift = to32BitOp(inner.op) == I32Shl && inner.operands[1] == inst.operands[1] &&
                                 !function_[inner.operands[0]].isFloating();
        const u64 preservedBits = makeLowMask(getBitWidth(inst) - *constant % getBitWidth(inst));
        return undoesShift && (demand & ~preservedBits) == 0 ? inner.operands[0] : Value();
      }
      default: return {};
    }
  }

  void relaxOperation(Value value, u64 demand) {
    const Inst& inst = function_[value];
    if (isSignedLoad(inst.op) || inst.op == I64ExtendI32S) {
      const u32 bits = isSignedLoad(inst.op) ? 8 * getAccessBytes(inst) : 32;
      if ((demand & ~makeLowMask(bits)) == 0 && editor_.isEnabled(kUndemandedSign))
        editor_.applyEdit(kUndemandedSign, value,
                          [&] { function_[value].op = static_cast<Op>(static_cast<u16>(inst.op) + 1); });
      return;
    }
    const Op op = to32BitOp(inst.op);
    if (op == I32And || op == I32Or || op == I32Xor) shrinkConstant(value, demand);
    if (op == I32Add || op == I32Mul) shrinkConstant(value, fillLowBits(demand));
  }

  /// Replaces a constant second operand of `value` by the shortest constant that has the same bits in `demand`.
  void shrinkConstant(Value value, u64 demand) {
    const std::optional<u64> constant = getConstantOperand(function_[value]);
    if (!constant || !editor_.isEnabled(kShorterMask)) return;
    const ValType type = function_[function_[value].operands[1]].result;
    const auto getLebSize = [&](u64 bits) {
      return getSlebSize(type == ValType::I32 ? static_cast<i32>(bits) : static_cast<i64>(bits));
    };
    const u64 shortest = std::min({*constant, *constant & demand, *constant | ~demand},
                                  [&](u64 a, u64 b) { return getLebSize(a) < getLebSize(b); });
    if (shortest == *constant) return;
    const Value shorter = function_.getNumber(type, shortest);
    demands_.growTo(function_.getValueCount());
    editor_.applyEdit(kShorterMask, value, [&] { function_[value].operands[1] = shorter; });
  }

  u64 computeDemand(const Inst& inst, u32 operand, u64 demand) const {
    if (isScalarStore(inst.op)) return operand == 1 ? makeLowMask(8 * getAccessBytes(inst)) : kAllBits;
    if (inst.op == Select) return operand < 2 && inst.result.isInteger() ? demand : kAllBits;
    if (!isScalar(inst.op)) return kAllBits;
    if (const u32 bits = inst.op == I64ExtendI32S ? 32 : getSourceBits(inst.op); bits != 0)
      return (demand & makeLowMask(bits)) | ((demand & ~makeLowMask(bits)) != 0 ? u64{1} << (bits - 1) : 0);
    const std::optional<u64> constant = getConstantOperand(inst);
    const u32 width = getBitWidth(inst);
    const Op op = to32BitOp(inst.op);
    if (isBetween(op, I32Shl, I32Rotr) && operand == 1) return width - 1;
    switch (op) {
      case I32And: return demand & constant.value_or(kAllBits);
      case I32Or: return demand & ~constant.value_or(0);
      case I32Xor:
      case I32WrapI64:
      case I64ExtendI32U: return demand;
      case I32Add:
      case I32Sub:
      case I32Mul: return fillLowBits(demand);
      case I32Shl: return constant ? demand >> *constant % width : fillLowBits(demand);
      case I32ShrU: return constant ? demand << *constant % width : kAllBits;
      case I32ShrS:
        return constant ? demand << *constant % width |
                              ((demand & ~makeLowMask(width - *constant % width)) != 0 ? u64{1} << (width - 1) : 0)
                        : kAllBits;
      default: return kAllBits;
    }
  }

  IdVector<Value, u64> demands_{function_.getValueCount()};
};

}  // namespace

const FunctionPass kDemandedBits{{"demanded-bits", "Removes operations on unused bits."}, [](FunctionContext& editor) {
                                   return toChanges(DemandedBits(editor).transformFunction());
                                 }};

}  // namespace whittle::passes
