// Finds the types reachable from imports and exports. Other modules may refer to them, so they must not change.
#pragma once

#include <span>
#include <vector>

#include "wasm/module.h"

namespace whittle::analysis {

/// Finds the canonical types reachable from `roots`. A type with `includesGroup` set adds its whole recursion group.
std::vector<bool> findReachableTypes(const wasm::TypeSpace& types, std::span<const u32> roots,
                                     const std::vector<bool>& includesGroup);

/// Returns a vector indexed by canonical type index.
std::vector<bool> findPublicTypes(const wasm::Module& module);

/// Returns whether entity `index` is an import whose removal could make a host-constructible type private.
bool mayMakeTypesPublic(const wasm::Module& module, wasm::Space space, u32 index);

/// Returns the defined type that `instruction` (a cast, type test or indirect call) checks for, or `kNone`.
u32 getTestedType(const wasm::Instruction& instruction);

}  // namespace whittle::analysis
