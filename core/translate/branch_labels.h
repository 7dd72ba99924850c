// Enumerates the branch targets of an instruction.
#pragma once

#include "wasm/code.h"

namespace whittle::translate {

/// Calls `visit` for each branch target of `instruction`. The labels of a `try_table` are relative to its parent.
void forEachLabel(const wasm::Code& code, const wasm::Instruction& instruction, const auto& visit) {
  if (instruction.op == wasm::Op::BrTable) {
    for (const u32 label : code.getLabels(instruction)) visit(label);
  } else if (instruction.op == wasm::Op::TryTable) {
    for (const wasm::Catch& clause : code.getCatches(instruction)) visit(clause.label);
  } else if (hasLabel(instruction.op)) {
    visit(instruction.index);
  }
}

}  // namespace whittle::translate
