// Non-nullable local fixup: makes a local nullable if validation would consider it read before initialization.
//
//   (local $r (ref $T)), set in a block and read after it  =>  (local $r (ref null $T)), read with ref.as_non_null
//
// Validation resets initialization at the `end` of a construct. At run time the local is set, so the check never traps.
#include <algorithm>
#include <utility>

#include "codegen/steps.h"

namespace whittle::codegen {
namespace {

std::vector<u8> findReadsOfUnsetLocals(const wasm::Code& code, const std::vector<ValType>& locals, u32 paramCount) {
  std::vector<u8> isReadUnset(locals.size());
  std::vector<u8> isSet(locals.size());
  for (u32 i = 0; i < locals.size(); ++i) isSet[i] = i < paramCount || locals[i].isDefaultable();
  std::vector<u32> setLocals;
  std::vector<size_t> heights{0};
  for (const wasm::Instruction& instruction : code.instructions) {
    const Op op = instruction.op;
    if (opensConstruct(op)) heights.push_back(setLocals.size());
    if (startsArm(op) || closesConstruct(op))
      for (; setLocals.size() > heights.back(); setLocals.pop_back()) isSet[setLocals.back()] = 0;
    if (closesConstruct(op)) heights.pop_back();
    if ((op == Op::LocalSet || op == Op::LocalTee) && std::exchange(isSet[instruction.index], 1) == 0)
      setLocals.push_back(instruction.index);
    if (op == Op::LocalGet && isSet[instruction.index] == 0) isReadUnset[instruction.index] = 1;
  }
  return isReadUnset;
}

}  // namespace

void fixNonNullableLocals(wasm::Code& code, std::vector<ValType>& locals, u32 paramCount) {
  if (std::ranges::all_of(locals, &ValType::isDefaultable)) return;
  const std::vector<u8> isWidened = findReadsOfUnsetLocals(code, locals, paramCount);
  for (u32 i = 0; i < locals.size(); ++i)
    if (isWidened[i] != 0) locals[i] = locals[i].asNullable();
  for (const wasm::Instruction& instruction : std::exchange(code.instructions, {})) {
    code.instructions.push_back(instruction);
    const bool isRead = instruction.op == Op::LocalGet || instruction.op == Op::LocalTee;
    if (isRead && instruction.mustBeNonNull && isWidened[instruction.index] != 0)
      code.instructions.push_back({.op = Op::RefAsNonNull, .origin = instruction.origin});
  }
}

}  // namespace whittle::codegen
