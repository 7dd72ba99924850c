#include "analysis/induction_variables.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/operators.h"

namespace whittle::analysis {
namespace {

using namespace ir;

constexpr u32 kMaxSearchedDominators = 8;

std::pair<Value, u64> decomposeSum(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (to32BitOp(inst.op) != Op::I32Add || !function[inst.operands[1]].isInteger()) return {value, 0};
  return {inst.operands[0], function[inst.operands[1]].getBits()};
}

}  // namespace

std::optional<ValueRange> InductionExitTest::computeRange(const ValueRange& start, const ValueRange& boundRange) const {
  // The values that pass the test form a wrapped interval. The counter must not step over the gap after its end.
  const u64 mask = start.mask;
  const ValueRange passing = constrainRange(comparison, ValueRange::makeFullRange(mask), boundRange);
  const bool isIncreasing = (step & start.getSignBit()) == 0;
  const u64 stride = (isIncreasing ? step : -step) & mask;
  const u64 first = isIncreasing ? start.low : start.low + start.span;
  const u64 toEnd =
      (isIncreasing ? passing.low + passing.span - (first + offset) : first + offset - passing.low) & mask;
  if (toEnd > passing.span) return std::nullopt;
  const u64 gap = mask - passing.span;
  const u64 overshoot = start.isConstant() ? stride - toEnd % stride : stride;
  if (overshoot > gap || start.span > toEnd + gap) return std::nullopt;
  const u64 span = std::max(start.span, toEnd + overshoot);
  return isIncreasing ? ValueRange::fromBounds(mask, first, first + span)
                      : ValueRange::fromBounds(mask, first - span, first);
}

std::vector<InductionExitTest> findInductionExitTests(const Function& function, const Cfg& cfg, BlockId header) {
  std::vector<InductionExitTest> tests;
  const std::span<const Incoming> entries = cfg.getInEdges(header);
  if (entries[entries.size() - 2].source >= header) return tests;
  const Values& params = function[header].params;
  const Values& nextValues = getEdge(function, entries.back()).args;

  const auto addEdgeTest = [&](Incoming edge) {
    const Inst& branch = function.getTerminator(edge.source);
    if (branch.op != Op::BrIf) return;
    const Inst& test = function[branch.operands[0]];
    if (!isComparison(test.op)) return;
    Op predicate = edge.edge == 0 ? test.op : getNegatedOp(test.op).value_or(test.op);
    for (u32 side = 0; side < 2; ++side, predicate = getSwappedOp(predicate).value_or(predicate)) {
      const auto [counter, offset] = decomposeSum(function, test.operands[side]);
      const auto param = static_cast<u32>(std::ranges::find(params, counter) - params.begin());
      if (param == params.size()) continue;
      if (const auto [base, step] = decomposeSum(function, nextValues[param]); base == counter && step != 0)
        tests.push_back({param, step, offset, predicate, test.operands[1 - side], edge});
    }
  };
  addEdgeTest(entries.back());
  BlockId block = entries.back().source;
  for (u32 steps = 0; block != header && steps < kMaxSearchedDominators; ++steps, block = cfg.getDominator(block))
    if (cfg.getInEdges(block).size() == 1) addEdgeTest(cfg.getInEdges(block)[0]);
  return tests;
}

}  // namespace whittle::analysis
