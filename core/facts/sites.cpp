#include "facts/sites.h"

#include <algorithm>

#include "wasm/binary_format.h"
#include "wasm/byte_reader.h"
#include "wasm/stack_effect.h"

namespace whittle::facts {

using namespace wasm;

/// Returns the size of `instruction` with minimal LEBs. Long-form types and an explicit memory index 0 count in full.
u32 SiteFinder::computeMinSize(const Code& code, const Instruction& instruction) const {
  const OpInfo& info = getOpcodeInfo(instruction.op);
  const u32 size = getEncodedSize(code, instruction);
  ByteReader in(input_.subspan(instruction.origin + 1));
  if (info.prefix != 0 || instruction.op == Op::SelectTyped) in.readLeb32();
  if (info.immediate == Immediate::Access || info.immediate == Immediate::AccessAndLane)
    return size + (instruction.index == 0 && (in.readLeb32() & kExplicitMemory) != 0 ? 1 : 0);
  const bool hasType = opensConstruct(instruction.op) || instruction.op == Op::SelectTyped;
  return size + (hasType && in.peekByte() == kRefNullCode && !instruction.getType().getHeap().isIndex() ? 1 : 0);
}

const Instruction* SiteFinder::findInstruction(Site site) {
  const Code& code = module_.functions[site.function].code;
  std::vector<u32>& offsets = offsets_[site.function];
  if (offsets.empty()) {
    u32 offset = 0;
    for (const Instruction& instruction : code.instructions)
      offsets.push_back(std::exchange(offset, offset + computeMinSize(code, instruction)));
  }
  const auto found = std::ranges::lower_bound(offsets, site.offset);
  if (found == offsets.end() || *found != site.offset) return nullptr;
  const Instruction& instruction = code.instructions[static_cast<size_t>(found - offsets.begin())];
  return startsArm(instruction.op) || closesConstruct(instruction.op) ? nullptr : &instruction;
}

std::vector<ValType> getResultTypes(const Module& module, const wasm::Function& function,
                                    const Instruction& instruction) {
  if (const std::span<const ValType> results = wasm::getResultTypes(module, instruction); !results.empty())
    return {results.begin(), results.end()};
  switch (instruction.op) {
    case Op::Select:
    case Op::RefAsNonNull:
    case Op::BrIf:
    case Op::BrOnNull:
    case Op::BrOnCast:
    case Op::BrOnCastFail: return {ValType::Void};
    case Op::LocalGet:
    case Op::LocalTee: {
      const std::vector<ValType>& params = module.types[function.type].params;
      return {instruction.index < params.size() ? params[instruction.index]
                                                : function.locals[instruction.index - params.size()]};
    }
    default: break;
  }
  const bool isConstruct = opensConstruct(instruction.op);
  const BlockType blockType = instruction.getBlockType();
  if (isConstruct && blockType.isIndex()) return module.types[blockType.getIndex()].results;
  const ValType result = isConstruct ? blockType.getResult()
                                     : getResultType(module, instruction, ValType::makeRef(AbstractHeap::Any, true));
  return std::vector(result.isVoid() ? 0 : 1, result);
}

}  // namespace whittle::facts
