// Constant folding, value ranges and known bits, algebraic rules, global value numbering (GVN) and load forwarding, in
// one walk in block order. Operands are visited before their users, and new instructions are simplified recursively.
//
//   store p x; if (x == 0) f((load p) + 1)  =>  store p x; if (x == 0) f(1)
//
// A value or branch condition applies only in dominated blocks. A load is not forwarded across a may-alias write.
#include "passes/simplify/simplifier.h"

#include "analysis/alias.h"
#include "analysis/evaluate.h"
#include "analysis/induction_variables.h"
#include "analysis/lanes.h"
#include "ir/operators.h"
#include "support/hash.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kFoldConstants{kSimplify, "fold-constants",
                             "An instruction whose operands are constants is replaced by its result."};
const Rewrite kKnownResult{kSimplify, "known-result",
                           "The ranges and bits of the operands leave only one possible result."};
const Rewrite kReuseValue{kSimplify, "reuse-value", "A value that has already been computed is used again."};
const Rewrite kCertainTrap{kSimplify, "certain-trap", "An instruction that must trap becomes `unreachable`."};
const BookkeepingRewrite kPropagateCopy{kSimplify, "propagate-copy",
                                        "A local that holds the same value on every path is replaced by that value."};

/// Bounds nested rewrites, which also terminates any cycle among the rules.
constexpr u32 kMaxRewriteDepth = 12;

u64 hashExpression(const wasm::Instruction& instruction, const Values& operands, u32 version) {
  // `a < b` and `b > a` must have equal hashes, so this uses the smaller opcode and a sum over the operands.
  u64 hash = mixHash(static_cast<u16>(std::min(instruction.op, getSwappedOp(instruction.op).value_or(instruction.op))),
                     u64{instruction.index} << 32 | version);
  for (const Value operand : operands) hash += mixHash(1, operand.index);
  return mixHash(hash, instruction.getBits());
}

bool isEquivalent(const Inst& inst, const wasm::Instruction& instruction, const Values& operands) {
  if (inst.isIdenticalTo(instruction) && inst.operands == operands) return true;
  return operands.size() == 2 && getSwappedOp(instruction.op) == inst.op && inst.operands[0] == operands[1] &&
         inst.operands[1] == operands[0];
}

}  // namespace

Simplifier::Simplifier(FunctionEditor& editor, AssumeFact assumeFact)
    : FunctionTransform(editor), assumeFact_(assumeFact) {
  for (const BlockId block : function_.blocks.getIds())
    function_.forEachUse(block, [&](Value use) { ++values_[use].uses; });
}

bool Simplifier::simplifyBlocks() {
  for (const BlockId block : function_.blocks.getIds())
    if (block == kEntry || blocks_[block].inDegree > 0) visitBlock(block);
  // The walk has already updated every use, and dropped the replaced instructions.
  if (replacedParams_)
    function_.removeParams([&](Value param) { return static_cast<bool>(function_[param].replacement); });
  return changed_;
}

Simplifier::ValueState& Simplifier::getState(Value value) {
  if (value.index >= values_.size()) values_.growTo(function_.getValueCount());
  return values_[value];
}

void Simplifier::visitBlock(BlockId block) {
  enterBlock(block);
  const auto code = std::move(function_[block].code);
  function_[block].code.reserve(code.size());
  for (const Value value : code) {
    origin_ = function_[value].origin;
    for (Value& operand : function_[value].operands) operand = function_.resolveValue(operand);
    if (value == code.back()) {
      function_[block].code.push_back(value);
      simplifyTerminator(block);
    } else {
      processValue(value);
    }
    if (!hasTrapped_) continue;
    if (value == code.back()) function_[block].code.pop_back();
    function_.appendInst(block, {.op = Op::Unreachable, .origin = origin_});
    function_[block].edges.clear();
    editor_.invalidateCfg();
    break;
  }
  leaveBlock(block);
}

void Simplifier::enterBlock(BlockId block) {
  for (; !dominators_.empty() && !cfg_.dominates(dominators_.back().first, block); dominators_.pop_back())
    known_.restoreCheckpoint(dominators_.back().second);
  dominators_.emplace_back(block, known_.getCheckpoint());
  block_ = block;
  hasTrapped_ = false;
  memorySsa_.enterBlock(block);
  if (blocks_[block].inDegree == 1) assumeEdge(blocks_[block].lastEdge);
  if (cfg_.isLoopHeader(block)) return inferInductionRanges(block);
  if (block == kEntry || !editor_.isEnabled(kPropagateCopy)) return;
  for (const Value param : function_[block].params) {
    const Value arg = values_[param].uniqueArg;
    if (arg == param) continue;
    // A parameter that is never read directly has no origin to report.
    if (function_[param].origin != kNone) editor_.record(kPropagateCopy, param, arg);
    replaceValue(param, arg);
    replacedParams_ = true;
  }
}

void Simplifier::inferInductionRanges(BlockId header) {
  if (blocks_[header].inDegree != 1) return;
  const Values& initialValues = getEdge(function_, blocks_[header].lastEdge).args;
  for (const analysis::InductionExitTest& test : analysis::findInductionExitTests(function_, cfg_, header)) {
    const Value counter = function_[header].params[test.param];
    if (const std::optional<ValueRange> range =
            test.computeRange(known_.getRange(initialValues[test.param]), known_.getRange(test.bound)))
      known_.setRange(counter, known_.getRange(counter).intersectRanges(*range));
  }
}

void Simplifier::leaveBlock(BlockId block) {
  memorySsa_.leaveBlock(block);
  for (u32 i = 0; i < function_[block].edges.size(); ++i) {
    Edge& edge = function_[block].edges[i];
    for (Value& arg : edge.args) arg = function_.resolveValue(arg);
    if (edge.target <= block) continue;
    memorySsa_.recordEdge(edge.target);
    BlockState& target = blocks_[edge.target];
    target.lastEdge = {block, i};
    const bool isFirst = target.inDegree++ == 0;
    if (cfg_.isLoopHeader(edge.target)) continue;
    for (u32 p = 0; p < edge.args.size(); ++p) {
      const Value param = function_[edge.target].params[p];
      const Value arg = edge.args[p];
      Value& unique = values_[param].uniqueArg;
      unique = isFirst || unique == arg ? arg : param;
      known_.setRange(param, isFirst ? known_.getRange(arg) : known_.getRange(arg).joinRanges(known_.getRange(param)));
    }
  }
}

Value Simplifier::emitInst(wasm::Instruction instruction, ValType type, Values operands) {
  instruction.origin = origin_;
  for (const Value operand : operands) ++getState(operand).uses;
  ++depth_;
  const Value value = processValue(function_.createInst(instruction, type, std::move(operands)));
  --depth_;
  return value;
}

void Simplifier::setOperand(Value user, u32 operand, Value value) {
  ++getState(value).uses;
  --getState(std::exchange(function_[user].operands[operand], value)).uses;
}

void Simplifier::replaceValue(Value value, Value replacement) {
  changed_ = true;
  for (const Value operand : function_[value].operands) --getState(operand).uses;
  if (!replacement) return;
  function_.setReplacement(value, replacement);
  const u32 uses = getState(value).uses;
  getState(replacement).uses += uses;
}

Value Simplifier::processValue(Value value) {
  if (const Result result = simplifyValue(value)) {
    if (result.value) {
      editor_.record(*result.rewrite, value, result.value);
    } else {
      editor_.record(*result.rewrite, value, hasTrapped_ ? "(unreachable)" : "");
    }
    // After a trap the value is never used, but an enclosing rewrite still needs an operand.
    if (hasTrapped_) return value;
    replaceValue(value, result.value);
    return result.value;
  }
  appendValue(value);
  return value;
}

void Simplifier::appendValue(Value value) {
  if (hasTrapped_) return;
  getState(value).definingBlock = block_;
  function_[block_].code.push_back(value);
  const Effects effects = editor_.getEffects(function_[value]);
  memorySsa_.recordInstruction(value, effects);
  if (wasm::getOpcodeInfo(function_[value].op).effects.has(Effect::Traps)) recordAccess(value);
}

Simplifier::Result Simplifier::emitTrap() {
  const Result result = tryRewrite(kCertainTrap);
  if (result) hasTrapped_ = changed_ = true;
  return result;
}

Simplifier::Result Simplifier::simplifyValue(Value value) {
  const Op op = function_[value].op;
  if (isScalar(op)) {
    Inst& inst = function_[value];
    if (inst.operands.size() == 2 && function_[inst.operands[0]].isNumber() && getSwappedOp(op)) swapOperands(inst);
  } else if (isScalarStore(op)) {
    return simplifyWrite(value);
  } else if (isScalarLoad(op)) {
    known_.setRange(value, known_.computeRange(value));
    return simplifyRead(value);
  } else if (isAssumption(op)) {
    if (assumeFact_) assumeFact_(function_[value], known_);
  } else if (isSelect(op)) {
    if (const Result result = simplifySelect(value)) return result;
  } else if (const Result result = simplifyReference(value)) {
    return result;
  } else if (analysis::isPlainWrite(op)) {
    return simplifyWrite(value);
  } else if (op == Op::MemoryCopy || op == Op::MemoryFill) {
    return simplifyBulkMemory(value);
  } else if (const Result folded = foldVector(value)) {
    return folded;
  }

  ValueRange known = known_.computeRange(value);
  if (isComparison(op) && !known.isConstant()) inferFromNegation(value, known);
  if (const Result result = foldScalar(value, known)) return result;
  if (!function_[value].result.isVoid()) known_.setRange(value, known);
  if (analysis::isPlainRead(op)) return simplifyRead(value);
  if (depth_ < kMaxRewriteDepth && (isScalar(op) || op == Op::Select)) {
    if (const Result result = applyRules(value)) return result;
    if (const Result result = op == Op::Select ? factorSelect(value) : foldIntoSelect(value)) return result;
    if (const Result result = fuseWithLoad(value)) return result;
  }

  // A pure instruction can be reused even if it may trap, since the dominating instance did not trap.
  const Inst& inst = function_[value];
  if (inst.result.isVoid() || isPinned(inst) || op == Op::Assume) return {};
  if (!editor_.getEffects(inst).without(Effect::Traps).empty()) return {};
  const Value earlier = findOrInsertValue(value, {});
  return earlier ? tryRewrite(kReuseValue, earlier) : Result();
}

/// Folds the SIMD instruction `value`. A vector constant takes 18 bytes, so it must replace another.
Simplifier::Result Simplifier::foldVector(Value value) {
  const wasm::OpInfo& info = wasm::getOpcodeInfo(function_[value].op);
  if (info.feature != wasm::Feature::Simd || !info.effects.empty()) return {};
  const Inst inst = function_[value];
  const auto isVector = [&](Value operand) { return function_[operand].op == Op::V128Const; };
  const auto isSingleUseVector = [&](Value operand) { return isVector(operand) && isLikelySingleUse(operand); };
  if (std::ranges::none_of(inst.operands, [&](Value operand) {
        return info.result == ValType::V128 ? isSingleUseVector(operand) : isVector(operand);
      }))
    return {};
  const Value constant = analysis::foldVector(function_, inst);
  return constant ? tryRewrite(kFoldConstants, constant) : Result();
}

Simplifier::Result Simplifier::foldScalar(Value value, const ValueRange& known) {
  Inst& inst = function_[value];
  if (isScalar(inst.op)) {
    const Inst& left = function_[inst.operands[0]];
    const Inst& right = function_[inst.operands.back()];
    if (left.isNumber() && right.isNumber()) {
      if (const std::optional<u64> bits = analysis::evaluateScalar(inst.op, left.getBits(), right.getBits()))
        return tryRewrite(kFoldConstants, function_.getNumber(inst.result, *bits));
      if (wasm::getOpcodeInfo(inst.op).effects.has(Effect::Traps)) return emitTrap();
    }
    if (isDivision(inst.op)) {
      const ValueRange divisor = known_.getRange(inst.operands[1]);
      if (divisor.isZero()) return emitTrap();
      const bool mayOverflow = to32BitOp(inst.op) == Op::I32DivS && divisor.contains(divisor.mask) &&
                               known_.getRange(inst.operands[0]).contains(divisor.getSignBit());
      if (divisor.isNonzero() && !mayOverflow) inst.flags |= InstFlag::CannotTrap;
    }
  }
  if (!inst.result.isInteger() || !known.isConstant() || !editor_.isRemovable(inst)) return {};
  return tryRewrite(kKnownResult, function_.getNumber(inst.result, known.low));
}

/// Returns whether `value` is defined in a dominator of the current block.
bool Simplifier::isAvailable(Value value) const {
  return value && values_[value].definingBlock && cfg_.dominates(values_[value].definingBlock, block_);
}

/// Returns an available value equivalent to the pure `instruction` with `operands`, if there is one.
Value Simplifier::findEqualValue(const wasm::Instruction& instruction, const Values& operands) const {
  const Value found = valueTable_.find(hashExpression(instruction, operands, Version().index), [&](Value other) {
    return values_[other].version == Version() && isEquivalent(function_[other], instruction, operands);
  });
  return isAvailable(found) ? found : Value();
}

/// Returns an available value equivalent to `value` at `version`, or else inserts `value` into the GVN table.
Value Simplifier::findOrInsertValue(Value value, Version version) {
  getState(value).version = version;
  const Inst& inst = function_[value];
  Value& entry = valueTable_.findOrAddKey(hashExpression(inst, inst.operands, version.index), [&](Value other) {
    return values_[other].version == version && isEquivalent(function_[other], inst, inst.operands);
  });
  if (isAvailable(entry)) return entry;
  entry = value;
  return {};
}

const FunctionPass kSimplify{
    {"simplify", "Folds constants, uses ranges and known bits, reuses values and forwards loads."},
    [](FunctionContext& editor) { return toChanges(Simplifier(editor).simplifyBlocks()); }};

}  // namespace whittle::passes
