// Writes the output's DWARF as one compile unit. Bodies and inlined calls reference one abstract entry per subprogram.
#pragma once

#include "dwarf/line_writer.h"

namespace whittle::dwarf {

class Writer {
 public:
  explicit Writer(const Sources& sources) : sources_(sources), lines_(sources) {}

  /// Adds `body`, whose instruction locations are `rows`. Modifies `rows`. Bodies must be added in address order.
  void addFunction(Range body, std::vector<Row<Location>>& rows);
  void appendSections(Bytes& module, u32 codeEnd) &&;

 private:
  struct Extent {
    std::vector<Range> ranges;
    std::vector<u32> callees;  ///< Frames, in order of first address.
  };
  using Extents = std::map<u32, Extent>;

  Extents computeExtents(std::span<const Row<Location>> rows, u32 end) const;
  void writeCalls(const Extents& extents, u32 caller);
  void writeRanges(wasm::ByteWriter& entry, std::span<const Range> ranges);
  void writeStringOffset(wasm::ByteWriter& entry, const std::string& text);
  /// Returns the offset of the abstract entry of `subprogram`, writing the entry on first use.
  u32 internDeclaration(u32 subprogram);

  const Sources& sources_;
  LineWriter lines_;
  wasm::ByteWriter declarations_;
  wasm::ByteWriter bodies_;
  wasm::ByteWriter ranges_;
  wasm::ByteWriter strings_;
  std::map<std::string, u32> stringOffsets_;
  std::vector<u32> declarationOffsets_ = std::vector<u32>(sources_.subprograms.size(), kNone);
};

}  // namespace whittle::dwarf
