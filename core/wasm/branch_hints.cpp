#include "wasm/branch_hints.h"

#include <algorithm>

#include "wasm/byte_reader.h"

namespace whittle::wasm {
namespace {

bool canHaveHint(const Instruction& instruction) { return instruction.op == Op::If || instruction.op == Op::BrIf; }

std::vector<BranchHint> decodeHints(ByteReader in, std::span<const u32> bodyOffsets, const Module& module) {
  const std::size_t imports = module.functions.size() - bodyOffsets.size();
  std::vector<BranchHint> hints;
  for (u32 functions = in.readLength(); functions > 0; --functions) {
    const u32 function = in.readLeb32();
    if (function < imports || function >= module.functions.size()) in.throwMalformed("expected a defined function");
    const std::vector<Instruction>& code = module.functions[function].code.instructions;
    for (u32 remaining = in.readLength(); remaining > 0; --remaining) {
      const u64 origin = u64{bodyOffsets[function - imports]} + in.readLeb32();
      const auto branch = std::ranges::lower_bound(code, origin, {}, &Instruction::origin);
      if (branch == code.end() || branch->origin != origin || !canHaveHint(*branch))
        in.throwMalformed("expected a branch");
      if (!hints.empty() && hints.back().origin >= origin) in.throwMalformed("expected hints in order");
      if (in.readLeb32() != 1 || in.peekByte() > 1) in.throwMalformed("expected a hint");
      hints.push_back({branch->origin, in.readByte() == 1});
    }
  }
  in.expectEnd("section");
  return hints;
}

}  // namespace

bool readBranchHints(ByteView payload, std::span<const u32> bodyOffsets, Module& module) {
  try {
    module.branchHints = decodeHints(ByteReader(payload), bodyOffsets, module);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void BranchHintWriter::recordInstruction(const Instruction& instruction, u32 offsetInBody) {
  if (!canHaveHint(instruction)) return;
  const u32 origin = module_.getInputOffset(instruction.origin);
  const auto hint = std::ranges::lower_bound(module_.branchHints, origin, {}, &BranchHint::origin);
  if (hint == module_.branchHints.end() || hint->origin != origin) return;
  ByteWriter& out = hints_.addMapEntry(offsetInBody);
  out.writeLeb(1);
  out.writeByte(hint->isLikely != instruction.isInverted ? 1 : 0);
}

void BranchHintWriter::endFunction(u32 index) {
  if (hints_.getEntryCount() != 0) std::exchange(hints_, {}).writeTo(functions_.addMapEntry(index));
}

}  // namespace whittle::wasm
