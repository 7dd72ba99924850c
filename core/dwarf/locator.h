// Maps the origin of an output instruction to its source location, accounting for inlining and merging.
#pragma once

#include "dwarf/layout.h"
#include "dwarf/sources.h"
#include "wasm/origins.h"

namespace whittle::dwarf {

class Locator {
 public:
  Locator(const Layout& input, const AddressMap& addresses, const wasm::Origins& origins, Sources& sources);

  Location locateOrigin(u32 origin) const;

 private:
  Location inlineLocation(Location code, Location call);
  Location mergeLocations(Location first, Location second);

  const Layout& input_;
  const AddressMap& addresses_;
  Sources& sources_;
  /// Fallback frames for code without a DWARF frame, indexed by body and named from the name section.
  std::vector<u32> namedFrames_;
  std::vector<Location> derived_;
};

}  // namespace whittle::dwarf
