// Module-level analysis results for the function printer.
#pragma once

#include "analysis/host_access.h"
#include "translate/expressions.h"

namespace whittle::translate {

using wasm::Instruction;
using wasm::ValType;

class Scope {
 public:
  explicit Scope(const wasm::Module& module);

  /// Returns whether global `index` is an object, because the host can access it. Other globals are plain variables.
  bool isBoxed(u32 index) const { return host_.isPublic(wasm::Space::Global, index); }
  Expression getGlobal(u32 index) const;
  /// Returns whether a memory may grow while `instruction` executes.
  bool mayGrow(const Instruction& instruction) const;

  const wasm::Module& module;

 private:
  analysis::HostAccess host_;
  std::vector<bool> mayGrow_;  ///< Indexed by function.
  bool anyMayGrow_ = false;
};

}  // namespace whittle::translate
