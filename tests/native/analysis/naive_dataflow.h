// A reference implementation of reaching definitions: per-instruction sets iterated to a fixed point, without the IR.
#pragma once

#include <set>
#include <vector>

#include "wasm/module.h"

namespace whittle::testing {

class NaiveDataflow {
 public:
  NaiveDataflow(const wasm::Code& code, u32 localCount)
      : code_(code), constructs_(code.instructions.size()), inStates_(code.instructions.size() + 1) {
    findConstructs();
    inStates_[0].assign(localCount, {kNone});
    while (std::exchange(hasChanged_, false))
      for (u32 position = 0; position < code.instructions.size(); ++position)
        if (isReachable(position)) applyTransfer(position);
  }

  bool isReachable(u32 position) const { return !inStates_[position].empty(); }

  /// Returns the positions of the writes that reach `read`. `kNone` denotes the local's initial value.
  std::vector<u32> findReachingWrites(u32 read) const {
    if (!isReachable(read)) return {};
    const std::set<u32>& writes = inStates_[read][code_.instructions[read].index];
    return {writes.begin(), writes.end()};
  }

 private:
  using Op = wasm::Op;
  /// The reaching writes of each local. Empty for an instruction that has not been reached.
  using State = std::vector<std::set<u32>>;

  struct Construct {
    std::vector<u32> arms;  ///< The positions of the `else` or of the catch handlers.
    u32 end = 0;
  };

  Op getOp(u32 position) const { return code_.instructions[position].op; }

  void findConstructs() {
    std::vector<u32> controlStack;
    for (u32 position = 0; position < code_.instructions.size(); ++position) {
      enclosing_.push_back(controlStack);
      const Op op = getOp(position);
      if (opensConstruct(op)) controlStack.push_back(position);
      if (op == Op::Else || op == Op::Catch || op == Op::CatchAll)
        constructs_[controlStack.back()].arms.push_back(position);
      if (closesConstruct(op) && !controlStack.empty()) {
        constructs_[controlStack.back()].end = position;
        controlStack.pop_back();
      }
    }
  }

  void propagateState(const State& state, u32 target) {
    State& merged = inStates_[target];
    const State old = merged;
    merged.resize(state.size());
    for (u32 local = 0; local < state.size(); ++local) merged[local].insert(state[local].begin(), state[local].end());
    hasChanged_ = hasChanged_ || merged != old;
  }

  void propagateBranch(const State& state, u32 from, u32 depth) {
    const u32 start = enclosing_[from][enclosing_[from].size() - 1 - depth];
    propagateState(state, getOp(start) == Op::Loop ? start : constructs_[start].end);
  }

  void propagateException(const State& state, u32 thrower) {
    const std::vector<u32>& starts = enclosing_[thrower];
    for (auto level = std::ssize(starts) - 1; level >= 0; --level) {
      const u32 start = starts[level];
      const Construct& construct = constructs_[start];
      if (getOp(start) == Op::TryTable) {
        for (const wasm::Catch& clause : code_.getCatches(code_.instructions[start])) {
          propagateBranch(state, start, clause.label);
          if (clause.tag == kNone) return;
        }
      } else if (getOp(construct.end) == Op::Delegate) {
        level -= code_.instructions[construct.end].index;
      } else if (getOp(start) == Op::Try && !construct.arms.empty() && thrower < construct.arms[0]) {
        for (const u32 handler : construct.arms) propagateState(state, handler + 1);
        if (getOp(construct.arms.back()) == Op::CatchAll) return;
      }
    }
  }

  void applyTransfer(u32 position) {
    State state = inStates_[position];
    const wasm::Instruction& instruction = code_.instructions[position];
    const Construct& construct = constructs_[position];
    switch (instruction.op) {
      case Op::LocalSet:
      case Op::LocalTee: state[instruction.index] = {position}; break;
      case Op::If: propagateState(state, construct.arms.empty() ? construct.end : construct.arms[0] + 1); break;
      case Op::Else:
      case Op::Catch:
      case Op::CatchAll: return propagateBranch(state, position, 0);
      case Op::Br: return propagateBranch(state, position, instruction.index);
      case Op::BrIf: propagateBranch(state, position, instruction.index); break;
      case Op::BrTable:
        for (const u32 depth : code_.getLabels(instruction)) propagateBranch(state, position, depth);
        return;
      case Op::Call: propagateException(state, position); break;
      case Op::Throw:
      case Op::Rethrow: return propagateException(state, position);
      case Op::Return:
      case Op::ReturnCall: return;
      default: break;
    }
    propagateState(state, position + 1);
  }

  const wasm::Code& code_;
  std::vector<Construct> constructs_;        ///< Indexed by the construct's start position.
  std::vector<std::vector<u32>> enclosing_;  ///< The start positions of each instruction's enclosing constructs.
  std::vector<State> inStates_;
  bool hasChanged_ = true;
};

}  // namespace whittle::testing
