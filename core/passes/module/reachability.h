// Reachability analysis: finds the module entities that can affect host-observable behaviour.
//
// The roots are the exports, the start function, and the observable effects of instantiation: writes to imports, and
// traps. An active segment is live if its table or memory is. In a sealed table, which only `call_indirect` reads, an
// entry is live only if it may match the type of a live call.
#pragma once

#include "support/small_vector.h"
#include "wasm/references.h"

namespace whittle::passes {

class Reachability {
 public:
  /// Unless `prunesEntries`, every entry of a live table is live.
  Reachability(const wasm::Module& module, bool prunesEntries);

  void addRoot(wasm::Space space, u32 index);
  /// Makes `function` a root, ignoring the dependencies of its original body, which may since have been replaced.
  void addStubRoot(u32 function);
  /// Among equivalent types, only the canonical one is live.
  bool isLive(wasm::Space space, u32 index) const { return isLive_[space][index]; }

 private:
  /// An entity that a function references, or the type of an indirect call through a sealed table.
  struct Dependency {
    u32 index : 28;
    u32 space : 3;
    u32 isCalledType : 1;
  };

  void collectDependencies();
  void markRoots();
  void markEntity(wasm::Space space, u32 index);
  void propagateLiveness();
  void scanReferences(wasm::Reference item);
  void scanEntries(const wasm::ElementSegment& segment);
  void recordCalledType(u32 type);

  const wasm::Module& module_;
  wasm::PerSpace<std::vector<bool>> isLive_;
  std::vector<wasm::Reference> worklist_;
  wasm::PerSpace<std::vector<std::vector<u32>>> activeSegments_;
  std::vector<bool> isSealed_;  ///< Indexed by table.
  std::vector<SmallVector<Dependency, 4>> dependencies_;
  std::vector<bool> isCalled_;  ///< Indexed by canonical type.
  /// For each canonical type, the sealed-table entries that become live once a call of that type is live.
  std::vector<std::vector<u32>> pendingEntries_;
};

}  // namespace whittle::passes
