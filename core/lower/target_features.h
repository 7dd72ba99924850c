// The `target_features` section, in which a linker lists the features that a module uses.
#pragma once

#include "wasm/module.h"

namespace whittle::lower {

/// Removes the features `removed` from `module.features` and from the `target_features` section.
void removeFeatures(wasm::Module& module, wasm::Features removed);

}  // namespace whittle::lower
