#include "wasm/segments.h"

namespace whittle::wasm {
namespace {

std::optional<u64> findInBoundsAddress(const Code& offset, u64 size, u64 capacity) {
  const std::vector<Instruction>& code = offset.instructions;
  if (code.size() != 2 || (code[0].op != Op::I32Const && code[0].op != Op::I64Const)) return std::nullopt;
  const u64 address = code[0].getBits();
  return size <= capacity && address <= capacity - size ? std::optional(address) : std::nullopt;
}

}  // namespace

std::optional<u64> findFixedAddress(const Module& module, const DataSegment& segment) {
  const Memory& memory = module.memories[segment.memory];
  return findInBoundsAddress(segment.offset, segment.bytes.size(), memory.convertPagesToBytes(memory.limits.minimum));
}

std::optional<u64> findFixedAddress(const Module& module, const ElementSegment& segment) {
  return findInBoundsAddress(segment.offset, segment.size, module.tables[segment.table].limits.minimum);
}

u32 findFirstSkippableElement(const Module& module) {
  bool hasEscaped = false;
  for (u32 index = 0; index < module.elements.size(); ++index) {
    const ElementSegment& segment = module.elements[index];
    const bool isActive = segment.mode == SegmentMode::Active;
    if (hasEscaped && (mayConstantTrap(segment.items) || (isActive && !findFixedAddress(module, segment))))
      return index;
    if (isActive && module.tables[segment.table].import) hasEscaped = true;
  }
  return kNone;
}

Code createAddressExpression(u64 address, const Limits& limits) {
  return {{makeConstant(limits.is64 ? Op::I64Const : Op::I32Const, address), {.op = Op::End}}};
}

}  // namespace whittle::wasm
