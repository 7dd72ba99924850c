// Locates feature uses in a module, for diagnostics about unsupported features.
#pragma once

#include "wasm/module.h"

namespace whittle::wasm {

Features collectFeatures(const DefinedType& type);

/// Collects the features used by an entry's type and code. Module-level ones, such as a second memory, are omitted.
Features collectFeatures(const Module& module, Space space, u32 index);

/// Formats an entry with its input index and name, such as `function 3 "main"`.
std::string describeInputEntity(const Module& module, Space space, u32 index);

}  // namespace whittle::wasm
