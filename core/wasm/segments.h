// Offset analysis for active segments.
#pragma once

#include <optional>

#include "wasm/module.h"

namespace whittle::wasm {

/// Returns the start address of the active `segment` if it is constant and the segment is provably in bounds.
std::optional<u64> findFixedAddress(const Module& module, const DataSegment& segment);
std::optional<u64> findFixedAddress(const Module& module, const ElementSegment& segment);
/// Returns the first element segment that may trap during instantiation after an earlier one has written to an imported
/// table, or `kNone`. The host can then call the instance's functions although the segment was not applied.
u32 findFirstSkippableElement(const Module& module);
Code createAddressExpression(u64 address, const Limits& limits);

}  // namespace whittle::wasm
