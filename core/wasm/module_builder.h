// Adds functions, globals and types to a module. Entities are appended, so no existing index changes.
#pragma once

#include <map>

#include "wasm/module.h"

namespace whittle::wasm {

/// `addFunction` and `addGlobal` assign a new id, and return the index of the new entity.
u32 addFunction(Module& module, std::string name, Function function);
u32 addGlobal(Module& module, std::string name, ValType type, bool isMutable, Code initializer);

/// Returns the block type for `params` and `results`. Adds a type to `module` if there are params or multiple results.
BlockType internBlockType(Module& module, std::span<const ValType> params, std::span<const ValType> results);

inline Code makeInitializer(Instruction constant) { return {{constant, {.op = Op::End}}}; }
Code makeZeroInitializer(ValType type);

/// A pool of private, mutable globals that pass values between a caller and its callee. Each value must be read
/// before any other use of the pool.
class ScratchGlobals {
 public:
  ScratchGlobals(Module& module, std::string_view namePrefix) : module_(module), namePrefix_(namePrefix) {}

  bool hasGlobal(ValType type, u32 ordinal) const { return globals_.contains({type.toBits(), ordinal}); }
  /// Returns the index of global number `ordinal` of `type`, which must be defaultable. Adds it on the first call.
  u32 getGlobal(ValType type, u32 ordinal);
  /// Returns a distinct global for each element of `types`.
  std::vector<u32> getGlobals(std::span<const ValType> types);

 private:
  Module& module_;
  std::string_view namePrefix_;
  std::map<std::pair<u32, u32>, u32> globals_;
};

}  // namespace whittle::wasm
