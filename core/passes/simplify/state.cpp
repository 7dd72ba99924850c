// Simplifies reads and writes of memory, globals, struct fields and array elements.
#include <algorithm>

#include "analysis/alias.h"
#include "ir/operand_types.h"
#include "ir/operators.h"
#include "passes/simplify/simplifier.h"

namespace whittle::passes {
namespace {

using namespace ir;
using enum wasm::Op;

const Rewrite kForwardStore{kSimplify, "forward-store", "A read is replaced by the last value written."};
const Rewrite kReuseLoad{kSimplify, "reuse-load", "A read reuses an earlier one, with no aliasing write in between."};
const Rewrite kRedundantWrite{kSimplify, "redundant-write", "A write of the value that is already there is removed."};
const Rewrite kFoldOffset{kSimplify, "fold-offset",
                          "A constant that is added to an address, and cannot wrap, moves into the access's offset."};
const Rewrite kFuseAccess{kSimplify, "fuse-access", "A conversion becomes part of the load or store next to it."};
const Rewrite kSmallBulk{kSimplify, "small-bulk", "Copying or filling 1, 2, 4 or 8 bytes is one access."};

constexpr u64 kAddressSpace = u64{1} << 32;

struct Fusion {
  Op conversion;
  Op access;
  Op fused;
};

// clang-format off
constexpr Fusion kFusions[] = {
    {I32Extend8S, I32Load8U, I32Load8S},        {I32Extend16S, I32Load16U, I32Load16S},
    {I64Extend8S, I64Load8U, I64Load8S},        {I64Extend16S, I64Load16U, I64Load16S},
    {I64Extend32S, I64Load32U, I64Load32S},     {I64ExtendI32U, I32Load, I64Load32U},
    {I64ExtendI32U, I32Load8U, I64Load8U},      {I64ExtendI32U, I32Load16U, I64Load16U},
    {I64ExtendI32S, I32Load, I64Load32S},       {I64ExtendI32S, I32Load8S, I64Load8S},
    {I64ExtendI32S, I32Load16S, I64Load16S},    {I64ExtendI32S, I32Load8U, I64Load8U},
    {I64ExtendI32S, I32Load16U, I64Load16U},    {I32WrapI64, I64Load32U, I32Load},
    {I32WrapI64, I64Load32S, I32Load},          {I32WrapI64, I64Load8U, I32Load8U},
    {I32WrapI64, I64Load8S, I32Load8S},         {I32WrapI64, I64Load16U, I32Load16U},
    {I32WrapI64, I64Load16S, I32Load16S},       {F32ReinterpretI32, I32Load, F32Load},
    {F64ReinterpretI64, I64Load, F64Load},      {I32ReinterpretF32, F32Load, I32Load},
    {I64ReinterpretF64, F64Load, I64Load},
    {I32WrapI64, I32Store, I64Store32},         {I32WrapI64, I32Store8, I64Store8},
    {I32WrapI64, I32Store16, I64Store16},       {I64ExtendI32U, I64Store32, I32Store},
    {I64ExtendI32U, I64Store16, I32Store16},    {I64ExtendI32U, I64Store8, I32Store8},
    {I64ExtendI32S, I64Store32, I32Store},      {I64ExtendI32S, I64Store16, I32Store16},
    {I64ExtendI32S, I64Store8, I32Store8},      {I32ReinterpretF32, I32Store, F32Store},
    {I64ReinterpretF64, I64Store, F64Store},    {F32ReinterpretI32, F32Store, I32Store},
    {F64ReinterpretI64, F64Store, I64Store},
};
// clang-format on

/// Returns the opcode that combines `conversion` and `access`, or `Nop` if none is available.
Op fuseOpcodes(const Context& context, Op conversion, wasm::Instruction access) {
  if (!isBetween(conversion, I32WrapI64, I64Extend32S)) return Nop;
  const Fusion* fusion = std::ranges::find_if(
      kFusions, [&](const Fusion& row) { return row.conversion == conversion && row.access == access.op; });
  if (fusion == std::end(kFusions)) return Nop;
  access.op = fusion->fused;
  return context.mayIntroduce(access) ? access.op : Nop;
}

bool accessesMemory(Op op) {
  return wasm::getOpcodeInfo(op).immediate == wasm::Immediate::Access &&
         !wasm::getOpcodeInfo(op).effects.has(Effect::Synchronizes);
}

}  // namespace

void Simplifier::simplifyAddress(Value value) {
  const wasm::Memory& memory = module_.memories[function_[value].index];
  if (memory.limits.is64) return;
  const Value base = function_[value].operands[0];
  const bool isSum = function_[base].op == I32Add && function_[function_[base].operands[1]].isInteger();
  if (isSum || (function_[base].isInteger() && function_[base].getBits() != 0)) {
    const u64 added = function_[isSum ? function_[base].operands[1] : base].getBits();
    const Value rest = isSum ? function_[base].operands[0] : function_.getZero(ValType::I32);
    const u64 offset = function_[value].getBits() + added;
    // A sum with other uses is kept anyway, and its local is then the shorter base address.
    if (known_.getRange(rest).getUnsignedMax() + added < kAddressSpace && offset < kAddressSpace &&
        (!isSum || isLikelySingleUse(base))) {
      tryEdit(kFoldOffset, value, [&] {
        setOperand(value, 0, rest);
        function_[value].setBits(offset);
        if (isSum) --getState(rest).uses;
      });
    }
  }

  Inst& access = function_[value];
  const u64 end = access.getBits() + getAccessBytes(access);
  const bool wasAccessed = access.index == 0 && end <= known_.getAccessibleBytes(access.operands[0]);
  if (wasAccessed ||
      known_.getRange(access.operands[0]).getUnsignedMax() + end <= memory.convertPagesToBytes(memory.limits.minimum))
    access.flags |= InstFlag::CannotTrap;
}

/// Records the facts implied by `value` not trapping: its address is in bounds, or its object is non-null.
void Simplifier::recordAccess(Value value) {
  const Inst& inst = function_[value];
  if (!accessesMemory(inst.op)) {
    if (const u32 operand = getDereferencedOperand(inst); operand != kNone)
      known_.assumeCondition(inst.operands[operand], true);
    return;
  }
  const wasm::Memory& memory = module_.memories[inst.index];
  const u64 end = inst.getBits() + getAccessBytes(inst);
  const u64 maxBytes = memory.limits.maximum ? memory.convertPagesToBytes(*memory.limits.maximum) : kAddressSpace;
  if (memory.limits.is64 || end > maxBytes || end >= kAddressSpace || inst.flags.has(InstFlag::CannotTrap)) return;
  if (inst.index == 0) known_.assumeValidAddress(inst.operands[0], static_cast<u32>(end));
  known_.assumeLeafRange(inst.operands[0],
                         ValueRange::fromBounds(ValueRange::getTypeMask(ValType::I32), 0, maxBytes - end));
}

/// Returns the result of the read `value` after `writer`, if forwarding it costs no more than the read.
Value Simplifier::forwardStore(Value value, Value writer) {
  const Inst& read = function_[value];
  const Inst& write = function_[writer];
  const Value stored = write.op == StructNew ? write.operands[read.second] : write.operands.back();
  const Inst& source = function_[stored];
  // Reading a global is as cheap as reading a local, so forwarding may add a local only to expose a struct's fields.
  if (read.op == GlobalGet)
    return source.isFloating() || source.op == StructNew || !isLikelySingleUse(stored) ? stored : Value();
  if (read.result.isRef() || read.result == ValType::V128) return stored;

  u32 bits = 8 * getAccessBytes(read);
  if (!accessesMemory(read.op)) {
    const ValType field = module_.types[read.index].fields[read.second].type;
    if (!field.isPacked()) return stored;
    bits = field == ValType::I8 ? 8 : 16;
  }
  const ValueRange readRange = known_.computeRange(value);
  if (source.isNumber()) {
    const u64 low = source.getBits() & makeLowMask(bits);
    return function_.getNumber(read.result, readRange.contains(low) ? low : low - (u64{1} << (bits - 1) << 1));
  }
  return source.result == read.result && readRange.joinRanges(known_.getRange(stored)) == readRange ? stored : Value();
}

Simplifier::Result Simplifier::simplifyRead(Value value) {
  if (accessesMemory(function_[value].op)) simplifyAddress(value);
  const Inst& read = function_[value];
  if (analysis::accessesSharedMemory(module_, read)) return {};

  const Effects writes = wasm::getAliasingWrites(editor_.getEffects(read));
  const auto source = writes.empty() ? analysis::MemorySsa::Clobber() : memorySsa_.findClobber(read, writes);
  if (source.writer)
    if (const Value stored = forwardStore(value, source.writer)) return tryRewrite(kForwardStore, stored);
  const Value earlier = findOrInsertValue(value, source.version);
  if (!earlier) return {};
  if (function_[value].op != GlobalGet) return tryRewrite(kReuseLoad, earlier);
  known_.setRange(value, known_.getRange(earlier));
  return {};
}

Simplifier::Result Simplifier::simplifyWrite(Value value) {
  if (accessesMemory(function_[value].op)) {
    simplifyAddress(value);
    const Value stored = function_[value].operands[1];
    if (const Op fused = fuseOpcodes(editor_, function_[stored].op, function_[value]);
        fused != Nop && isLikelySingleUse(stored)) {
      tryEdit(kFuseAccess, value, [&] {
        function_[value].op = fused;
        setOperand(value, 1, function_[stored].operands[0]);
        --getState(function_[stored].operands[0]).uses;
      });
    }
  }
  const Inst& write = function_[value];
  if (analysis::accessesSharedMemory(module_, write)) return {};
  const Value stored = write.operands.back();
  const analysis::MemorySsa::Clobber source = memorySsa_.findClobber(write, editor_.getEffects(write) & wasm::kWrites);
  if (source.writer && function_[source.writer].op == write.op && function_[source.writer].operands.back() == stored)
    return tryRewrite(kRedundantWrite);
  const Inst& read = function_[stored];
  const bool writesBack = analysis::isPlainRead(read.op) && getState(stored).version == source.version &&
                          analysis::queryAlias(module_, function_, read, write) == analysis::AliasResult::MustAlias;
  return writesBack ? tryRewrite(kRedundantWrite) : Result();
}

/// Fuses the conversion `value` with its load, by inserting a converting load just before the original. The original
/// is kept for other uses and can no longer trap, so it is dead if it has none.
Simplifier::Result Simplifier::fuseWithLoad(Value value) {
  constexpr u32 kMaxLoadDistance = 64;
  const Value load = function_[value].operands[0];
  if (!isScalarLoad(function_[load].op) || !isLikelySingleUse(load)) return {};
  if (analysis::accessesSharedMemory(module_, function_[load])) return {};
  Inst copy = function_[load];
  const Inst& mask = function_[function_[value].operands.back()];
  const bool dropsSign = isSignedLoad(copy.op) && to32BitOp(function_[value].op) == I32And && mask.isInteger() &&
                         mask.getBits() == makeLowMask(8 * getAccessBytes(copy));
  copy.op = dropsSign ? mapToFamily(copy.op, I32Load8S, I32Load8U) : fuseOpcodes(editor_, function_[value].op, copy);
  copy.result = function_[value].result;
  auto& code = function_[block_].code;
  const Value* position = std::find(code.end() - std::min(code.size(), kMaxLoadDistance), code.end(), load);
  if (copy.op == Nop || position == code.end() || !editor_.isEnabled(kFuseAccess)) return {};

  const Value fused = function_.insts.add(std::move(copy));
  code.insert(static_cast<u32>(position - code.begin()), fused);
  function_[load].flags |= InstFlag::CannotTrap;
  known_.setRange(fused, known_.getRange(value));
  getState(fused).definingBlock = block_;
  getState(fused).version = getState(load).version;
  return {&kFuseAccess, fused};
}

/// Turns a small `memory.copy` or `memory.fill` into one store. Both forms check all bounds before they write.
Simplifier::Result Simplifier::simplifyBulkMemory(Value value) {
  const Inst bulk = function_[value];
  const Inst& length = function_[bulk.operands[2]];
  const u64 bytes = length.getBits();
  if (!length.isInteger() || !std::has_single_bit(bytes) || bytes > 8 || !editor_.isEnabled(kSmallBulk)) return {};
  const auto width = static_cast<size_t>(std::countr_zero(bytes));
  const ValType type = width == 3 ? ValType::I64 : ValType::I32;
  Value contents = bulk.operands[1];
  if (bulk.op == MemoryCopy) {
    contents = emitInst({.op = std::array{I32Load8U, I32Load16U, I32Load, I64Load}[width], .index = bulk.second}, type,
                        {contents});
  } else if (function_[contents].isInteger() && function_[contents].getBits() == 0) {
    contents = function_.getZero(type);
  } else if (width != 0) {
    return {};
  }
  emitInst({.op = std::array{I32Store8, I32Store16, I32Store, I64Store}[width], .index = bulk.index}, {},
           {bulk.operands[0], contents});
  return {&kSmallBulk, {}};
}

}  // namespace whittle::passes
