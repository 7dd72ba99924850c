// Builds the address map from the input's DWARF, versions 2 to 5.
#pragma once

#include "dwarf/layout.h"
#include "dwarf/sources.h"

namespace whittle::dwarf {

/// Skips invalid ranges, line sequences and units, and appends to `warnings` for each kind. Throws an `Error` if no
/// usable lines remain, or if the DWARF describes other code.
AddressMap readUnits(const Layout& layout, Sources& sources, std::vector<std::string>& warnings);

}  // namespace whittle::dwarf
