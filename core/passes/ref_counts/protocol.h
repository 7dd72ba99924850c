// A module's reference-counting functions.
//
// Assumes that an object is alive when it is retained, and that code releases only references that it owns.
#pragma once

#include <optional>
#include <utility>

#include "ir/context.h"

namespace whittle::passes {

struct RefCountFunctions {
  /// Resolves `names`. Throws an `Error` if a name matches no function, or a function of the wrong type.
  RefCountFunctions(const wasm::Module& module, const RefCountNames& names);

  bool contains(u32 function) const { return function == retain || function == release || function == releaseShared; }
  void forEachReference(auto visit) {
    for (u32* function : {&retain, &release, &releaseShared})
      if (*function != kNone) visit(wasm::Space::Function, *function);
  }
  /// Derives `retainReturnsObject` and `countRange` from `retainBody`.
  void analyzeRetain(const ir::Context& context, const ir::Function& retainBody);

  u32 retain;
  u32 release;
  u32 releaseShared = kNone;
  wasm::ValType objectType;
  bool retainReturnsObject = false;
  /// The byte range of the count within an object in memory 0. Set only if `retain` writes no other memory.
  std::optional<std::pair<u64, u64>> countRange;
};

}  // namespace whittle::passes
