// Writes `.debug_line`, as one program with a sequence for each function.
#pragma once

#include "dwarf/layout.h"
#include "dwarf/sources.h"
#include "wasm/byte_writer.h"

namespace whittle::dwarf {

void writeString(wasm::ByteWriter& out, std::string_view text);
/// Writes `contents` with a 4-byte length prefix.
void writeUnit(wasm::ByteWriter& out, std::initializer_list<ByteView> contents);

class LineWriter {
 public:
  explicit LineWriter(const Sources& sources) : sources_(sources) {}

  void addSequence(std::span<const Row<Location>> rows, u32 end);
  /// Returns the output's 1-based number for `file`. Consumers require a file, so `kNone` gets LLVM's placeholder.
  u32 getFileNumber(u32 file) { return files_.addItem(file == kNone ? "<unknown>" : sources_.files[file]) + 1; }

  Bytes encodeSection() const;

 private:
  void addRow(u32 address, Position position);

  const Sources& sources_;
  Interner<std::string> files_;
  wasm::ByteWriter program_;
  Row<Position> state_{};  ///< The last row written. Its `file` is an output file number.
};

}  // namespace whittle::dwarf
