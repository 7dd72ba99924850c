// Finds the tail calls that may be on a cycle. Only cyclic tail calls need constant stack usage.
#pragma once

#include "wasm/module.h"

namespace whittle::lower {

/// The tail call graph. Each type also has a node, which links its indirect calls to the functions of that type.
class TailCycles {
 public:
  TailCycles(const wasm::Module& module, const std::vector<bool>& isReferenced);

  u32 getCalleeNode(const wasm::Instruction& call) const;
  /// Returns the nodes of the types through which an indirect call can reach `function`: its type and the supertypes.
  std::vector<u32> collectTypeNodes(u32 function) const;
  u32 size() const { return count(mayBeOnCycle_); }
  /// May also return true for a `call` on a path between two cycles. Ignores direct self-recursion.
  bool mayBeOnCycle(u32 caller, const wasm::Instruction& call) const {
    return mayBeOnCycle_[caller] && mayBeOnCycle_[getCalleeNode(call)];
  }

 private:
  using Edges = std::vector<std::pair<u32, u32>>;

  void pruneSinks(const Edges& edges);

  const wasm::Module& module_;
  u32 functionCount_;
  std::vector<bool> mayBeOnCycle_;
};

}  // namespace whittle::lower
