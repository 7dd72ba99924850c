#include "wasm/code_builder.h"

#include <ranges>

namespace whittle::wasm {

using enum Op;

CodeBuilder::CodeBuilder(Module& module, u32 function)
    : oldCode(std::exchange(module.functions[function].code.instructions, {})),
      code(std::move(module.functions[function].code)),
      locals(std::move(module.functions[function].locals)),
      module_(module),
      function_(function) {}

void CodeBuilder::finishFunction() {
  module_.functions[function_].code = std::move(code);
  module_.functions[function_].locals = std::move(locals);
}

void CodeBuilder::emit(Instruction instruction) {
  instruction.origin = origin;
  code.instructions.push_back(instruction);
}

void CodeBuilder::emit(std::initializer_list<Instruction> instructions) {
  for (const Instruction& instruction : instructions) emit(instruction);
}

void CodeBuilder::openConstruct(Op construct, Types params, Types results) {
  code.instructions.push_back({.op = construct, .third = internBlockType(module_, params, results).toBits()});
}

void CodeBuilder::emitCopy(const Instruction& instruction) {
  origin = instruction.origin;
  code.instructions.push_back(instruction);
}

void CodeBuilder::emitZero(ValType type) {
  Instruction zero = makeZeroInitializer(type).instructions[0];
  if (type == ValType::V128) {
    zero.index = count(code.vectorPool);
    code.vectorPool.emplace_back();
  }
  emit(zero);
}

u32 CodeBuilder::addLocal(ValType type) {
  locals.push_back(type);
  return count(module_.getSignature(function_).params) + count(locals) - 1;
}

std::vector<u32> CodeBuilder::spillValues(Types types) {
  std::vector<u32> spilled;
  for (const ValType valueType : types) {
    const ValType type = valueType.asNullable();
    std::vector<u32>& pool = scratch_[type.toBits()];
    u32& inUse = scratchInUse_[type.toBits()];
    if (inUse == pool.size()) pool.push_back(addLocal(type));
    spilled.push_back(pool[inUse++]);
  }
  for (const u32 local : std::views::reverse(spilled)) emit(LocalSet, local);
  return spilled;
}

void CodeBuilder::reloadValues(std::span<const u32> sources, Types types) {
  for (u32 i = 0; i < sources.size(); ++i) {
    emit(LocalGet, sources[i]);
    if (!types[i].isDefaultable()) emit(RefAsNonNull);
  }
}

void CodeBuilder::writeGlobals(std::span<const u32> globals) {
  for (const u32 global : std::views::reverse(globals)) emit(GlobalSet, global);
}

void CodeBuilder::readGlobals(std::span<const u32> globals, Types types) {
  for (u32 i = 0; i < globals.size(); ++i) {
    emit(GlobalGet, globals[i]);
    if (!types[i].isRef()) continue;
    emitZero(types[i]);
    emit(GlobalSet, globals[i]);
    if (!types[i].isDefaultable()) emit(RefAsNonNull);
  }
}

}  // namespace whittle::wasm
