// Peephole optimizations that apply only after local allocation.
//
//   local.set $x  local.get $x  =>  local.tee $x
//
// Each replaces two adjacent instructions with an equivalent sequence. No branch target lies between the two.
#include <ranges>

#include "codegen/steps.h"

namespace whittle::codegen {

void runPeepholes(wasm::Code& code) {
  std::vector<wasm::Instruction>& instructions = code.instructions;
  size_t size = 0;
  for (const wasm::Instruction& instruction : instructions) {
    const Op op = instruction.op;
    wasm::Instruction* last = size > 0 ? &instructions[size - 1] : nullptr;
    const auto isPrecededBy = [&](Op other) {
      return last != nullptr && last->op == other && last->index == instruction.index;
    };
    if (op == Op::LocalGet && isPrecededBy(Op::LocalSet)) {
      last->op = Op::LocalTee;
    } else if (op == Op::LocalSet && isPrecededBy(Op::LocalTee)) {
      last->op = Op::LocalSet;
    } else if (op == Op::LocalSet && isPrecededBy(Op::LocalGet)) {
      --size;
    } else if (op == Op::End &&
               (isPrecededBy(Op::Else) || (isPrecededBy(Op::Return) && &instruction == &instructions.back()))) {
      *last = instruction;
    } else if (op != Op::LocalTee || !(isPrecededBy(Op::LocalGet) || isPrecededBy(Op::LocalTee))) {
      instructions[size++] = instruction;
    }
  }
  instructions.resize(size);
}

/// Skips instructions that may trap or throw, and conditional branches: they would get a wrong line or branch hint.
void fillOrigins(wasm::Code& code) {
  u32 origin = kNone;
  for (wasm::Instruction& instruction : std::views::reverse(code.instructions)) {
    if (instruction.origin == kNone && instruction.op != Op::If && instruction.op != Op::BrIf &&
        !getOpcodeInfo(instruction.op).effects.has({wasm::Effect::Traps, wasm::Effect::Throws}))
      instruction.origin = origin;
    origin = instruction.origin;
  }
}

}  // namespace whittle::codegen
