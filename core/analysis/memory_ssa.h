// Memory SSA, built incrementally in block order. The memory definitions form a chain back to the function entry.
#pragma once

#include "ir/cfg.h"
#include "ir/context.h"

namespace whittle::analysis {

class MemorySsa {
 public:
  /// Identifies a memory definition. Two reads of one location with the same clobbering version return the same value.
  using Version = Id<struct VersionTag>;

  struct Clobber {
    Version version;
    /// The must-alias write or the allocation that defines the location's value, if any.
    ir::Value writer;
  };

  MemorySsa(const ir::Context& context, const ir::Function& function, const ir::Cfg& cfg);

  /// Records a forward edge from the current position to `target`.
  void recordEdge(ir::BlockId target);
  void enterBlock(ir::BlockId block);
  void leaveBlock(ir::BlockId block) { blocks_[block].onExit = current_; }
  void recordInstruction(ir::Value value, wasm::Effects effects);

  /// Finds the last definition that may modify the location of `access`, considering only the effects in `writes`.
  Clobber findClobber(const ir::Inst& access, wasm::Effects writes) const;

 private:
  struct MemoryDef {
    Version previous;
    ir::Value writer;  ///< Invalid for a memory phi.
    wasm::Effects writes;
  };

  struct BlockState {
    Version onEntry;
    Version onExit;
    bool needsPhi = false;
    wasm::Effects writesSinceDominator;
    wasm::Effects loopWrites;
  };

  const ir::Context& context_;
  const ir::Function& function_;
  const ir::Cfg& cfg_;
  IdVector<Version, MemoryDef> defs_;
  IdVector<ir::BlockId, BlockState> blocks_;
  Version current_;
};

}  // namespace whittle::analysis
