// Selects lane shapes for vectors with no inherent shape: loads, constants, bitwise operations and block parameters.
#pragma once

#include "analysis/lanes.h"

namespace whittle::lower {

/// Returns a shape per value. Vectors connected by data flow get the most frequent shape of their definitions and uses.
IdVector<ir::Value, analysis::Shape> chooseShapes(const ir::Function& function);

/// Returns the lane shape that the memory access `op` requires, or `nullopt` if it allows several.
std::optional<analysis::Shape> getAccessShape(wasm::Op op);

inline bool isExtendingLoad(wasm::Op op) { return wasm::Op::V128Load8x8S <= op && op <= wasm::Op::V128Load32x2U; }

}  // namespace whittle::lower
