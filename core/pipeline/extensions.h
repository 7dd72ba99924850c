// Entry points of DWARF support and feature lowering. The rest of the core calls them only through this table, so that
// the engine's small variant can be linked without them.
#pragma once

#include "dwarf/dwarf.h"
#include "lower/lower.h"

namespace whittle {

struct Extensions {
  decltype(&dwarf::remapDebugInfo) remapDebugInfo;
  FeatureLowerer lowerFeatures;
};

/// Throws an internal `Error` in the small variant. `selectVariant` in npm/src/engine/variants.ts must therefore select
/// the full variant for every policy that can reach a call.
const Extensions& getExtensions();

}  // namespace whittle
