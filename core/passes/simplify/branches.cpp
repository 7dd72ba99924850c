// Simplifies conditions and terminators, and derives facts from branch edges.
#include <algorithm>

#include "analysis/folding.h"
#include "ir/operators.h"
#include "passes/simplify/simplifier.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kKnownBranch{kSimplify, "known-branch", "A branch whose target is known becomes a jump."};
const Rewrite kZeroComparison{kSimplify, "plain-condition", "A comparison with zero is removed from a condition."};
const Rewrite kTrimTable{kSimplify, "trim-table",
                         "Cases that cannot occur, or that repeat the default, are removed from a `br_table`."};
const Rewrite kTableToBranch{kSimplify, "table-to-branch",
                             "A `br_table` with one case or one run of them becomes a comparison."};

}  // namespace

/// Strips comparisons with zero from the condition `operand` of `user`. Returns whether the condition is now negated.
bool Simplifier::simplifyCondition(Value user, u32 operand) {
  bool isNegated = false;
  while (true) {
    const Value condition = function_[user].operands[operand];
    const Inst& test = function_[condition];
    const bool isNonzeroTest =
        test.op == Op::I32Ne && function_[test.operands[1]].isInteger() && function_[test.operands[1]].getBits() == 0;
    if ((!isNonzeroTest && test.op != Op::I32Eqz) ||
        (!isLikelySingleUse(condition) && isLikelySingleUse(test.operands[0])))
      return isNegated;
    if (!tryEdit(kZeroComparison, user, [&] { setOperand(user, operand, test.operands[0]); })) return isNegated;
    isNegated = isNegated != (test.op == Op::I32Eqz);
    if (getState(condition).uses == 0) --getState(test.operands[0]).uses;
  }
}

void Simplifier::foldBranch(BlockId block, u32 edge) {
  const auto setJump = [&] { function_.setJump(block, function_[block].edges[edge]); };
  if (tryEdit(kKnownBranch, function_[block].getTerminator(), setJump)) editor_.invalidateCfg();
}

void Simplifier::simplifyTerminator(BlockId block) {
  const Value terminator = function_[block].getTerminator();
  if (function_[terminator].op == Op::BrTable) simplifyTable(block);
  if (function_[terminator].op != Op::BrIf) {
    if (const Result result = simplifyReference(terminator))
      editor_.record(*result.rewrite, terminator, "(unreachable)");
    return;
  }
  if (simplifyCondition(terminator, 0)) {
    std::swap(function_[block].edges[0], function_[block].edges[1]);
    function_[terminator].isInverted = !function_[terminator].isInverted;
    editor_.invalidateCfg();
  }
  const ValueRange condition = known_.getRange(function_[terminator].operands[0]);
  if (condition.isNonzero() || condition.isZero()) foldBranch(block, condition.isZero() ? 1 : 0);
}

void Simplifier::simplifyTable(BlockId block) {
  const Value terminator = function_[block].getTerminator();
  const Value selector = function_[terminator].operands[0];
  const ValueRange known = known_.getRange(selector);
  std::vector<u32>& table = function_.tables[function_[terminator].index];
  auto& edges = function_[block].edges;
  if (known.isConstant() || known.getUnsignedMin() >= table.size() - 1)
    return foldBranch(block, analysis::getTakenEdge(function_, function_[terminator], known.getUnsignedMin()));

  u32 size = static_cast<u32>(std::min<u64>(table.size() - 1, known.getUnsignedMax())) + 1;
  while (size > 1 && table[size - 2] == table[size - 1]) --size;
  std::vector<u32> newIndices(edges.size(), kNone);
  for (u32 i = 0; i < size; ++i)
    if (i + 1 == size || known.contains(i)) newIndices[table[i]] = 0;
  if (size < table.size() || std::ranges::count(newIndices, kNone) > 0) {
    const bool trimmed = tryEdit(kTrimTable, terminator, [&] {
      u32 kept = 0;
      for (u32 i = 0; i < edges.size(); ++i)
        if (newIndices[i] != kNone) std::swap(edges[newIndices[i] = kept++], edges[i]);
      edges.truncate(kept);
      table.resize(size);
      for (u32& edge : table) edge = newIndices[newIndices[edge] == kNone ? table.back() : edge];
    });
    if (trimmed) editor_.invalidateCfg();
  }

  if (edges.size() == 1) return foldBranch(block, 0);
  if (edges.size() != 2 || !editor_.isEnabled(kTableToBranch)) return;
  const u32 fallback = table.back();
  const auto first = static_cast<u32>(std::ranges::find(table, 1 - fallback) - table.begin());
  const auto length = static_cast<u32>(std::ranges::count(table, 1 - fallback));
  if (first + length + 1 != table.size()) return;
  function_[block].code.pop_back();
  const auto getConstant = [&](u32 number) { return function_.getNumber(ValType::I32, number); };
  const Value offset =
      length == 1 ? selector : emitInst({.op = Op::I32Add}, ValType::I32, {selector, getConstant(-first)});
  const Value test = emitInst({.op = length == 1 ? Op::I32Eq : Op::I32LtU}, ValType::I32,
                              {offset, getConstant(length == 1 ? first : length)});
  function_[block].code.push_back(terminator);
  tryEdit(kTableToBranch, terminator, [&] {
    setOperand(terminator, 0, test);
    function_[terminator].op = Op::BrIf;
    function_[terminator].index = 0;
    function_[terminator].origin = kNone;
    if (fallback == 0) std::swap(edges[0], edges[1]);
  });
  editor_.invalidateCfg();
}

void Simplifier::assumeEdge(Incoming edge) {
  const Inst& terminator = function_.getTerminator(edge.source);
  if (terminator.op == Op::BrIf) return known_.assumeCondition(terminator.operands[0], edge.edge == 0);
  if (terminator.op != Op::BrTable) return;
  constexpr size_t kMaxTableEntries = 256;
  const std::vector<u32>& table = function_.tables[terminator.index];
  if (table.size() > kMaxTableEntries) return;
  const auto first = static_cast<u64>(std::ranges::find(table, edge.edge) - table.begin());
  const auto last = static_cast<u64>(table.rend() - std::find(table.rbegin(), table.rend(), edge.edge)) - 1;
  constexpr u64 kMask = ValueRange::getTypeMask(ValType::I32);
  known_.assumeRange(terminator.operands[0],
                     ValueRange::fromBounds(kMask, first, table.back() == edge.edge ? kMask : last));
}

/// Sets `known` to the result of `comparison` if the result of its negation is known.
void Simplifier::inferFromNegation(Value comparison, ValueRange& known) {
  const Inst& inst = function_[comparison];
  const Value negation = findEqualValue({.op = getNegatedOp(inst.op).value_or(inst.op)}, inst.operands);
  if (negation && known_.getRange(negation).isConstant())
    known = ValueRange::fromConstant(known.mask, known_.getRange(negation).low ^ 1);
}

}  // namespace whittle::passes
