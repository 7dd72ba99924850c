// Display names for module entries in explanations. Labels are stable under renumbering.
#pragma once

#include <unordered_set>

#include "wasm/module.h"

namespace whittle::wasm {

class Labels {
 public:
  /// `module` must be unmodified since it was read from `input`, and `input` must outlive this object.
  Labels(const Module& module, ByteView input);

  /// Returns the entry's name from the name section, an import or an export, or else its input index, as in `func3`.
  /// A duplicate name gets the index as a suffix, as in `init#7`.
  std::string getLabel(const Module& module, Space space, u32 index) const;
  std::string getInputLabel(Space space, u32 inputIndex) const;

  /// Returns the input index of the function that contains `offset`.
  u32 findFunctionAt(u32 offset) const;
  /// Decodes the opcode at `offset` and any local or function index. Returns `Nop` if prefixed or out of range.
  Instruction decodeInstructionAt(u32 offset) const;

 private:
  ByteView input_;
  PerSpace<std::vector<std::string>> names_;
  PerSpace<std::unordered_set<std::string_view>> usedNames_;
  std::vector<u32> bodyEnds_;  ///< End offset by function index; 0 for imports.
};

/// Returns the entry's label if `module` has labels, otherwise its name, which may be empty.
std::string getLabel(const Module& module, Space space, u32 index);
/// Returns the text format keyword for `space`, such as `func` or `global`.
std::string_view getKeyword(Space space);

}  // namespace whittle::wasm
