// The `metadata.code.branch_hint` section. Hints are keyed by origin, so they remain valid when branches move.
#pragma once

#include "wasm/byte_writer.h"
#include "wasm/module.h"

namespace whittle::wasm {

/// Fills `module.branchHints`, or returns false if `payload` is malformed. `bodyOffsets` holds the file offset of each
/// defined function's local declarations.
bool readBranchHints(ByteView payload, std::span<const u32> bodyOffsets, Module& module);

/// Builds the section during code encoding. `recordInstruction` must be called for every instruction.
class BranchHintWriter {
 public:
  explicit BranchHintWriter(const Module& module) : module_(module) {}

  void recordInstruction(const Instruction& instruction, u32 offsetInBody);
  void endFunction(u32 index);
  void writeTo(ByteWriter& out) const { functions_.writeTo(out); }

 private:
  const Module& module_;
  VectorWriter functions_;
  VectorWriter hints_;
};

}  // namespace whittle::wasm
