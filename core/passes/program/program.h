// A module whose functions are in SSA form, for interprocedural passes.
#pragma once

#include "analysis/call_graph.h"
#include "analysis/host_access.h"
#include "passes/pass.h"
#include "passes/program/summary.h"

namespace whittle::passes {

class Program : public ModuleContext {
 public:
  /// Transforms one function, on any thread. It may read other functions' bodies only if they are published.
  using FunctionVisitor = FunctionRef<void(ir::FunctionEditor& editor, u32 function)>;

  struct Entry {
    ir::Function body;  ///< Has no blocks if the function is imported or was dropped.
    Summary summary;
    /// Upper bound on the function's effects, from facts.
    ir::Effects effectBound = wasm::kCallEffects | ir::Effect::Relaxed;
    Flags<ir::InstFlag> hints;  ///< Inlining hints for calls to this function.
    /// True if it is reachable other than by direct calls, so that it and its signature must be preserved.
    bool isEscaping = true;
    /// True if it has received new code or constants since it was last simplified.
    bool isDirty = false;
    /// True once the current bottom-up traversal has finished it, so that its callers may read it.
    bool isPublished = false;
    bool isRecursive = false;
    bool isGenerated = false;  ///< Its code has been generated, and only its summary remains.
    bool isInliningDeferred = false;
  };

  explicit Program(const ModuleContext& context);

  ir::Context getContext() const { return {module, policy, remarks, callEffects, fixedTables_}; }
  auto& operator[](this auto& self, u32 function) { return self.entries_[function]; }
  u32 size() const { return count(entries_); }
  bool hasBody(u32 function) const { return entries_[function].body.getBlockCount() > 0; }
  bool isPrivate(u32 function) const { return !entries_[function].isEscaping && hasBody(function); }
  /// Returns whether interprocedural passes are unlikely to change the summarized `function` or to read its body.
  bool canFinalizeEarly(u32 function) const;
  const analysis::CallGraph& getCallGraph() const { return callGraph_; }
  /// Returns the inlining hints for `call`. A call site hint overrides the callee's.
  Flags<ir::InstFlag> getInlineHints(const ir::Inst& call) const {
    if (entries_[call.index].isInliningDeferred) return ir::InstFlag::NeverInline;
    const bool hasCallSiteHint = call.flags.has({ir::InstFlag::NeverInline, ir::InstFlag::AlwaysInline});
    return hasCallSiteHint ? call.flags : call.flags | entries_[call.index].hints;
  }

  /// Runs `visit` in parallel on each function with a body that satisfies `filter`, which may be null.
  void forEachBody(FunctionRef<bool(u32)> filter, FunctionVisitor visit);
  /// Runs `visit` on each function after its callees, and computes `callEffects`. In the first traversal the bodies
  /// are empty, and `visit` must lift them.
  void forEachBottomUp(FunctionVisitor visit);

  /// Adds a private function and returns its index. Call it between traversals, then add a use of the function, and
  /// then call `updateCallGraph`. It invalidates references to entries.
  u32 addFunction(std::string name, ir::Function body);

  /// Returns the globals that are public, or both read and modified according to the summaries.
  std::vector<bool> findLiveGlobals() const;
  /// Must be called after each change to a body that other functions may still depend on.
  void updateSummary(u32 function) {
    entries_[function].summary = Summary::computeSummary(getContext(), entries_[function].body);
  }
  /// Sets the type of `function` to match the parameters and results of its body.
  void updateSignature(u32 function);
  /// Must be called after a change to the function references in segments and initializers.
  void updateRoots();
  /// Drops unreachable functions, and recomputes the call graph and `isEscaping`.
  void updateCallGraph();

  /// Computed before lifting.
  const analysis::HostAccess hostAccess;
  /// The possible effects of a call, indexed by callee.
  std::vector<ir::Effects> callEffects;

 private:
  u32 estimateWork(u32 function) const;
  void runOnFunctions(std::span<const u32> functions, FunctionVisitor visit);
  void publishLevel(std::span<const u32> level, std::vector<ir::Effects>& sccEffects);
  void buildCallGraph();
  void verifySummary(u32 function) const;

  std::vector<Entry> entries_;
  std::vector<ir::FixedTable> fixedTables_;
  analysis::CallGraph callGraph_;
  std::vector<bool> escapesOutsideCode_;
  std::vector<bool> isLiveGlobal_;  ///< Computed before lifting.
  bool isLifted_ = false;
};

/// Keeps the elements of `values` whose original index satisfies `isKept`, which is called once per index, in order.
void filterValues(ir::Values& values, auto isKept) {
  u32 index = 0;
  values.eraseIf([&](ir::Value) { return !isKept(index++); });
}

/// Calls `visit(block, value)` for each instruction.
void forEachInstruction(auto& function, auto visit) {
  for (const ir::BlockId block : function.blocks.getIds())
    for (const ir::Value value : function[block].code) visit(block, value);
}

}  // namespace whittle::passes
