// Alias analysis: determines whether two instructions access the same location.
#pragma once

#include "ir/function.h"
#include "wasm/module.h"

namespace whittle::analysis {

enum class AliasResult : u8 {
  NoAlias,
  MustAlias,  ///< Both access exactly the same bytes, field, element or global.
  MayAlias,
};

/// Return whether `op` accesses a single location, identified by its immediates and operands except the stored value.
bool isPlainRead(wasm::Op op);
bool isPlainWrite(wasm::Op op);

/// Compares the locations that `first` and `second` access, which must be the same kind of state.
AliasResult queryAlias(const wasm::Module& module, const ir::Function& function, const ir::Inst& first,
                       const ir::Inst& second);

inline bool accessesSharedMemory(const wasm::Module& module, const wasm::Instruction& instruction) {
  return wasm::getOpcodeInfo(instruction.op).immediate == wasm::Immediate::Access &&
         module.memories[instruction.index].isShared;
}

}  // namespace whittle::analysis
