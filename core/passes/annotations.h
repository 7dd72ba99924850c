// Metadata from the producer and the policy: facts, hints and the reference counting functions.
#pragma once

#include "passes/facts/fact_base.h"
#include "passes/ref_counts/protocol.h"

namespace whittle::passes {

struct Annotations {
  /// `module` must be unmodified since it was read from `input`. Throws an `Error` if `policy.refCounts` is invalid.
  Annotations(ByteView input, const wasm::Module& module, const Policy& policy) : facts(input, module, policy) {
    if (policy.refCounts) refCountFunctions.emplace(module, *policy.refCounts);
  }

  bool isEmpty() const { return facts.isEmpty() && !refCountFunctions; }

  /// Pins every referenced entity, so that `module` preserves it and tracks its index through renumbering.
  void pinReferences(wasm::Module& module) {
    forEachReference([&](wasm::Space space, u32 index) { module.pinnedReferences.push_back({space, index}); });
  }
  /// Reads back the current indices of the pinned references, and unpins them.
  void unpinReferences(wasm::Module& module) {
    if (module.pinnedReferences.empty()) return;
    u32 next = 0;
    forEachReference([&](wasm::Space, u32& index) { index = module.pinnedReferences[next++].index; });
    module.pinnedReferences.clear();
  }

  FactBase facts;
  std::optional<RefCountFunctions> refCountFunctions;

 private:
  void forEachReference(FunctionRef<void(wasm::Space, u32&)> visit) {
    facts.forEachReference(visit);
    if (refCountFunctions) refCountFunctions->forEachReference(visit);
  }
};

}  // namespace whittle::passes
