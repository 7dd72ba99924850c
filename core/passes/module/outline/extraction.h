// Generates the outlined function for a pattern, and its call sequences.
#pragma once

#include "passes/module/outline/pattern.h"
#include "wasm/module_builder.h"

namespace whittle::passes::outlining {

class Extraction {
 public:
  Extraction(const wasm::Module& module, const Sequence& sequence, const Pattern& pattern,
             const Pattern::CostEstimate& estimate, std::span<const u32> sites);

  /// Returns false if a reference would be returned through a global, which would keep its object alive.
  bool isLegal() const;
  /// Returns the size in bytes of the type and globals that must be added.
  u32 computeDeclarationSize(const wasm::ScratchGlobals& scratch) const;

  /// Returns the outlined function, after adding its type and scratch globals to `module`.
  wasm::Function createFunction(wasm::Module& module, wasm::ScratchGlobals& scratch);
  /// Appends to `code` the call sequence that replaces the run at `start`. Call `createFunction` first.
  void emitCall(u32 start, u32 callee, std::vector<wasm::Instruction>& code) const;

 private:
  /// A result of the outlined function: a stack value, or the final value of a slot.
  struct Output {
    wasm::ValType type;
    u32 slot = kNone;
    u32 ordinal = kNone;  ///< Index among the scratch globals of `type`, or `kNone` if returned directly.
    u32 global = kNone;
  };

  std::span<const wasm::Instruction> getRun(u32 start) const;
  wasm::ValType getSlotType(u32 slot) const {
    return sequence_.getTokenInfo(sites_[0] + pattern_.getFirstUse(slot)).type;
  }
  bool isSameArgument(u32 slot, u32 other) const;
  void assignSlots(u64 uniformSlots);
  void assignOutputs(const Pattern::CostEstimate& estimate);

  const wasm::Module& module_;
  const Sequence& sequence_;
  const Pattern& pattern_;
  std::span<const u32> sites_;
  std::vector<wasm::ValType> params_ = sequence_.getStackTypes(sites_[0], pattern_.state.consumed);
  std::vector<wasm::ValType> results_;
  std::vector<wasm::ValType> locals_;
  std::vector<u32> arguments_;  ///< Slots that each call passes, in parameter order.
  std::array<u32, kMaxSlots> localBySlot_{};
  std::vector<Output> outputs_;
};

}  // namespace whittle::passes::outlining
