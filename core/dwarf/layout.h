// Locates the function bodies and custom sections of a valid module. DWARF addresses are relative to `codeStart`.
#pragma once

#include <string>

#include "wasm/framing.h"

namespace whittle::dwarf {

struct Range {
  u32 start;
  u32 end;
};

class Layout {
 public:
  explicit Layout(ByteView module);

  /// Returns the contents of the custom section `name`, or an empty `ByteView` if it is absent.
  ByteView findSection(std::string_view name) const;
  /// Returns the index of the body that contains `address`, size prefix included, or `bodies.size()` if there is none.
  u32 findBodyIndex(u64 address) const;
  /// Returns the name of each defined function from the name section; empty if it is unnamed.
  std::vector<std::string> readNames() const;

  u32 codeStart = 0;
  std::vector<Range> bodies;  ///< Address ranges, each starting at the body's local declarations.

 private:
  ByteView module_;
  std::vector<wasm::Frame> frames_;
};

}  // namespace whittle::dwarf
