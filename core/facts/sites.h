// Resolves the code location (`Site`) of each fact to an instruction and computes its result types.
#pragma once

#include "facts/section.h"
#include "wasm/module.h"

namespace whittle::facts {

class SiteFinder {
 public:
  /// `module` must be unmodified since it was decoded from `input`.
  SiteFinder(ByteView input, const wasm::Module& module)
      : input_(input), module_(module), offsets_(module.functions.size()) {}

  /// Returns the instruction at `site`, or null if none starts there or it is a delimiter such as `else`.
  const wasm::Instruction* findInstruction(Site site);

 private:
  u32 computeMinSize(const wasm::Code& code, const wasm::Instruction& instruction) const;

  ByteView input_;
  const wasm::Module& module_;
  std::vector<std::vector<u32>> offsets_;  ///< Instruction offsets by function, computed lazily.
};

/// Returns the result types of `instruction` (of a block, at its `end`). An operand-dependent type is `Void`.
std::vector<wasm::ValType> getResultTypes(const wasm::Module& module, const wasm::Function& function,
                                          const wasm::Instruction& instruction);

}  // namespace whittle::facts
