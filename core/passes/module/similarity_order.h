// Orders functions so that similar code is adjacent, which shortens a compressor's match distances and codes.
#pragma once

#include "wasm/module.h"

namespace whittle::passes {

/// Permutes `functions`, which must list all defined functions in ascending order.
void orderBySimilarity(const wasm::Module& module, std::span<u32> functions);

}  // namespace whittle::passes
