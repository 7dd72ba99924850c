// Each variable is promoted separately, by walking backward from its reads. The block numbering lets the walk skip any
// range of blocks without a write, so the cost depends on the number of accesses and not on the function size.
#include "ir/promote.h"

#include <algorithm>

#include "ir/operators.h"
#include "support/sort.h"

namespace whittle::ir {
namespace {

/// Many locals that are live at many merge points need a quadratic number of arguments, so the work has a budget. One
/// step visits a block or an edge. A variable that exhausts the budget is not promoted.
constexpr i64 kBaseSteps = 1 << 14;
constexpr i64 kStepsPerValue = 8;
/// Each access adds to the budget, so a cheap variable is promoted even if earlier ones exhausted it.
constexpr i64 kStepsPerAccess = 8;

struct Promoter {
  struct Access {
    BlockId block;
    Value value;
    u32 variable;
    bool isWrite;
  };

  /// The per-block state of the current variable.
  struct State {
    u32 writtenVariable = kNone;
    u32 tracedVariable = kNone;
    Value lastWritten;
    /// The entry value is the exit value of `source`. If `source` is invalid, it is a parameter or the initial value.
    BlockId source;
    Value onEntry;
  };

  u32 promoteEachVariable() {
    if (cfg.hasLoops()) findCoveringLoops();
    std::vector<Access> allAccesses;
    for (const BlockId block : function.blocks.getIds())
      for (const Value value : function[block].code)
        if (function[value].op == Op::LocalGet || function[value].op == Op::LocalSet)
          allAccesses.push_back({block, value, function[value].index, function[value].op == Op::LocalSet});
    const Buckets<Access> accesses(count(function.variables), [&](auto add) {
      for (const Access& access : allAccesses) add(access.variable, access);
    });

    u32 unpromotedCount = 0;
    for (variable = 0; variable < function.variables.size(); ++variable) {
      if (accesses[variable].empty()) continue;
      if (traceVariable(accesses[variable])) {
        rewriteAccesses(accesses[variable]);
      } else {
        initializeVariable(accesses[variable].front());
        ++unpromotedCount;
      }
    }
    if (unpromotedCount == 0) function.variables = std::vector<ValType>();
    if (!initialWrites.empty()) function.insertAtStart(kEntry, initialWrites);
    function.applyReplacements();
    return unpromotedCount;
  }

  /// Finds for each block the nearest dominating loop header whose id range contains the block.
  void findCoveringLoops() {
    std::vector<BlockId> openLoops;
    for (const BlockId block : function.blocks.getIds()) {
      while (!openLoops.empty() && cfg.getLoopEnd(openLoops.back()) <= block) openLoops.pop_back();
      if (cfg.isLoopHeader(block)) openLoops.push_back(block);
      if (!openLoops.empty()) coveringLoops[block] = openLoops.back();
    }
  }

  bool hasWrite(BlockId block) const { return states[block].writtenVariable == variable; }

  void markBlockLiveIn(BlockId block) {
    if (std::exchange(states[block].tracedVariable, variable) != variable) traced.push_back(block);
  }

  void markBlockLiveOut(BlockId block) {
    if (!hasWrite(block)) markBlockLiveIn(block);
  }

  /// Finds the source of the entry value for each block that needs one. Returns false if promotion is not possible.
  bool traceVariable(std::span<const Access> accesses) {
    writers.clear();
    writerScopes.clear();
    traced.clear();
    remainingSteps += kStepsPerAccess * count(accesses);
    for (const Access& access : accesses) {
      if (!access.isWrite) {
        markBlockLiveOut(access.block);
        continue;
      }
      State& state = states[access.block];
      state.lastWritten = function[access.value].operands[0];
      if (std::exchange(state.writtenVariable, variable) == variable) continue;
      writers.push_back(access.block);
      if (function[access.block].scope != kRootScope)
        writerScopes.push_back(cfg.getScopeRank(function[access.block].scope));
    }
    sortAscending(writerScopes);

    for (size_t next = 0; next < traced.size();) {
      const BlockId block = traced[next++];
      if (!writerScopes.empty() && isHandlerOfWriter(block)) return false;
      states[block].source = findSourceBlock(block);
      const i64 steps = states[block].source ? 1 : 1 + count(cfg.getInEdges(block));
      if (steps > remainingSteps) return false;
      remainingSteps -= steps;
      if (states[block].source) {
        markBlockLiveOut(states[block].source);
      } else {
        for (const Incoming& in : cfg.getInEdges(block)) markBlockLiveOut(in.source);
      }
    }
    return true;
  }

  /// Returns whether `block` starts a handler of a `try` whose body writes the current variable.
  bool isHandlerOfWriter(BlockId block) const {
    if (block == kEntry) return false;
    const Incoming& in = cfg.getInEdges(block)[0];
    if (in.edge == 0 || !isTry(function.getTerminator(in.source).op)) return false;
    const ScopeId body = function[function[in.source].edges[0].target].scope;
    const auto writer = std::ranges::lower_bound(writerScopes, cfg.getScopeRank(body));
    return writer != writerScopes.end() && *writer < cfg.getScopeRankEnd(body);
  }

  BlockId findSourceBlock(BlockId block) const {
    if (block == kEntry) return {};
    const auto nextWriter = std::ranges::lower_bound(writers, block);
    BlockId limit = nextWriter == writers.begin() ? kEntry : (nextWriter - 1)->getNextId();
    if (nextWriter != writers.end()) {
      if (cfg.isLoopHeader(block) && *nextWriter < cfg.getLoopEnd(block)) return {};
      const BlockId loop = coveringLoops[cfg.isLoopHeader(block) ? cfg.getDominator(block) : block];
      if (loop) limit = std::max(limit, loop);
    }
    if (const BlockId ancestor = cfg.findHighestDominator(block, limit); ancestor != block) return ancestor;
    const bool hasWriteBetween = limit > cfg.getDominator(block).getNextId();
    return hasWriteBetween && cfg.getInEdges(block).size() > 1 ? BlockId() : cfg.getDominator(block);
  }

  Value getExitValue(BlockId block) const {
    return hasWrite(block) ? states[block].lastWritten : states[block].onEntry;
  }

  void rewriteAccesses(std::span<const Access> accesses) {
    const ValType type = function.variables[variable];
    sortAscending(traced);
    for (const BlockId block : traced) {
      State& state = states[block];
      if (state.source) {
        state.onEntry = getExitValue(state.source);
      } else {
        state.onEntry = block == kEntry ? function.getZero(type) : function.addParam(block, type);
      }
    }
    for (const BlockId block : traced)
      if (!states[block].source)
        for (const Incoming& in : cfg.getInEdges(block)) getEdge(function, in).args.push_back(getExitValue(in.source));

    BlockId block;
    Value current;
    for (const Access& access : accesses) {
      if (std::exchange(block, access.block) != access.block) current = states[block].onEntry;
      if (access.isWrite) {
        current = function[access.value].operands[0];
      } else {
        function.recordRead(current, function[access.value].origin);
      }
      function.setReplacement(access.value, current);
    }
  }

  /// Adds an explicit zero initialization, so that the code remains correct when inlined.
  void initializeVariable(const Access& first) {
    const ValType type = function.variables[variable];
    if ((first.block == kEntry && first.isWrite) || !type.isDefaultable()) return;
    initialWrites.push_back(function.createInst({.op = Op::LocalSet, .index = variable}, {}, {function.getZero(type)}));
  }

  Function& function;
  const Cfg& cfg;
  i64 remainingSteps;
  IdVector<BlockId, State> states{function.getBlockCount()};
  IdVector<BlockId, BlockId> coveringLoops{function.getBlockCount()};
  std::vector<Value> initialWrites;
  u32 variable = 0;
  std::vector<BlockId> writers;
  std::vector<u32> writerScopes;
  std::vector<BlockId> traced;
};

}  // namespace

u32 promoteVariables(Function& function, const Cfg& cfg, Promotion promotion) {
  if (function.variables.empty()) return 0;
  const i64 steps =
      promotion == Promotion::Complete ? INT64_MAX / 2 : kBaseSteps + kStepsPerValue * function.getValueCount();
  return Promoter{function, cfg, steps}.promoteEachVariable();
}

}  // namespace whittle::ir
