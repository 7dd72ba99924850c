// Function summaries, which let interprocedural passes avoid reading most function bodies.
#pragma once

#include "ir/context.h"

namespace whittle::passes {

/// A use of a function or a mutable global by an instruction.
struct SymbolUse {
  enum Kind : u8 {
    Call,
    Reference,
    GlobalRead,
    GlobalReset,  ///< A write of the global's initial value.
    GlobalWrite,
  };

  u32 kind : 3;
  u32 index : 29;

  friend bool operator==(SymbolUse, SymbolUse) = default;
};

struct Summary {
  /// Collects only the calls and global accesses of `code`.
  static Summary computeSummary(const wasm::Code& code);
  static Summary computeSummary(const ir::Context& context, const ir::Function& body);

  void addUse(SymbolUse use) {
    const std::span<const SymbolUse> recent = std::span(symbolUses).last(std::min(symbolUses.size(), 8U));
    if (use.kind == SymbolUse::Call || !std::ranges::contains(recent, use)) symbolUses.push_back(use);
  }

  SmallVector<SymbolUse, 4> symbolUses;  ///< Calls are never deduplicated.
  ir::Effects localEffects;              ///< Excludes the effects of direct calls.
  u32 size = 0;                          ///< Estimated, in bytes.
  i32 growth = 0;                        ///< Bytes that inlining adds to a caller, net of the removed call.
  bool hasLoops = false;
  bool hasCalls = false;
};

}  // namespace whittle::passes
