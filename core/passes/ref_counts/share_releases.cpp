// Release strength reduction: calls `releaseShared` for a release that cannot drop the last reference.
//
//   retain(x); retain(x); f(); release(x)  =>  retain(x); retain(x); f(); releaseShared(x)
//
// A data-flow analysis computes a lower bound on the references that the function owns. A release is not the last if
// that bound is at least 2, or if no object has been released since the retain.
#include <algorithm>
#include <utility>

#include "passes/ref_counts/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;
using Kind = RefCountEvent::Kind;

const Rewrite kSharedRelease{kRefCounts, "release-shared", "A release that cannot be the last calls `releaseShared`."};

class ReleaseOptimizer : FunctionTransform {
 public:
  ReleaseOptimizer(FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events)
      : FunctionTransform(editor), runtime_(runtime), events_(events) {}

  bool rewriteReleases() {
    for (u32 i = 0; i < events_.objects.size(); ++i) slots_[events_.objects[i]] = i + 1;
    entryStates_[kEntry].resize(events_.objects.size() + 1);
    for (u32 iteration = 0; visitBlocks(false); ++iteration)
      if (iteration == kMaxIterations) return false;
    visitBlocks(true);
    return changed_;
  }

 private:
  static constexpr i8 kMaxCount = 6;
  /// The bottom element: a bound with this value is unknown, and is never incremented.
  static constexpr i8 kUnknown = -6;
  static constexpr u32 kMaxIterations = 64;

  struct Ownership {
    i8 minCount = 0;
    /// No object has been released since the retain, so the previous owner still holds its reference.
    bool isFresh = false;

    friend bool operator==(Ownership, Ownership) = default;
  };
  /// Indexed by slot. Slot 0 represents any object that is untracked or not yet defined.
  using State = std::vector<Ownership>;

  /// Runs one data-flow iteration. Returns whether the entry state of a loop header changed.
  bool visitBlocks(bool shouldRewrite) {
    bool changed = false;
    for (const BlockId block : function_.blocks.getIds()) {
      State state = entryStates_[block];
      for (const RefCountEvent& event : events_.byBlock[block.index]) {
        if (shouldRewrite && event.kind == Kind::Release)
          rewriteRelease(event.instruction, state[slots_[event.object]]);
        applyEvent(event, state);
      }
      for (const Edge& edge : function_[block].edges)
        changed = (propagateState(state, edge) && edge.target <= block) || changed;
    }
    return changed;
  }

  bool propagateState(const State& state, const Edge& edge) {
    State incoming = state;
    for (u32 i = 0; i < edge.args.size(); ++i)
      if (const u32 slot = slots_[function_[edge.target].params[i]])
        incoming[slot] = state[slots_[events_.roots[edge.args[i]]]];
    State& entry = entryStates_[edge.target];
    for (u32 slot = 0; slot < entry.size(); ++slot)
      incoming[slot] = {std::min(incoming[slot].minCount, entry[slot].minCount),
                        incoming[slot].isFresh && entry[slot].isFresh};
    return std::exchange(entry, incoming) != incoming;
  }

  bool mayAlias(Value left, Value right) const {
    const Inst& a = function_[left];
    const Inst& b = function_[right];
    if (left == right) return true;
    if (a.isInteger() && b.isInteger()) return false;
    const wasm::TypeSpace& types = editor_.module.types;
    // A conversion hides a reference's type, so only types in the same hierarchy can be proven disjoint.
    return !a.result.isRef() || types.getTopType(a.result.getHeap()) != types.getTopType(b.result.getHeap()) ||
           types.isSubtype(a.result.getHeap(), b.result.getHeap()) ||
           types.isSubtype(b.result.getHeap(), a.result.getHeap());
  }

  void applyEvent(const RefCountEvent& event, State& state) const {
    if (event.kind == Kind::Read) return;
    if (event.kind == Kind::Define || event.kind == Kind::Retain) {
      const u32 slot = slots_[event.object];
      Ownership& ownership = state[slot];
      if (event.kind == Kind::Define) ownership = state[0];
      if (event.kind != Kind::Retain || slot == 0) return;
      if (ownership.minCount > kUnknown && ownership.minCount < kMaxCount) ++ownership.minCount;
      ownership.isFresh = true;
      return;
    }
    for (u32 slot = 0; slot < state.size(); ++slot) {
      Ownership& ownership = state[slot];
      if (event.kind != Kind::Escape) ownership.isFresh = false;
      if (event.kind == Kind::Handler) ownership.minCount = kUnknown;
      if (!event.object || ownership.minCount <= kUnknown) continue;
      if (slot == 0 || mayAlias(events_.objects[slot - 1], event.object)) --ownership.minCount;
    }
  }

  void rewriteRelease(Value call, Ownership ownership) {
    if (function_[call].index != runtime_.release || (ownership.minCount < 2 && !ownership.isFresh)) return;
    editor_.applyEdit(kSharedRelease, call, [&] { function_[call].index = runtime_.releaseShared; });
    changed_ = true;
  }

  const RefCountFunctions& runtime_;
  const RefCountEvents& events_;
  IdVector<Value, u32> slots_{function_.getValueCount()};
  IdVector<BlockId, State> entryStates_{function_.getBlockCount()};
};

}  // namespace

bool shareReleases(FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events) {
  return runtime.releaseShared != kNone && editor.isEnabled(kSharedRelease) &&
         ReleaseOptimizer(editor, runtime, events).rewriteReleases();
}

}  // namespace whittle::passes
