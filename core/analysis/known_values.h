// Tracks the range of each value at the current position of a dominator-tree traversal.
#pragma once

#include "analysis/value_range.h"
#include "ir/function.h"
#include "wasm/module.h"

namespace whittle::analysis {

class KnownValues {
 public:
  KnownValues(const wasm::Module& module, const ir::Function& function) : module_(module), function_(function) {}

  ValueRange getRange(ir::Value value) const;
  /// Computes the range of `value` from the ranges of its operands.
  ValueRange computeRange(ir::Value value) const;
  /// Sets the `range` of `value` for all of its uses.
  void setRange(ir::Value value, const ValueRange& range);

  /// Narrows `value` to `range` from the current position on, and propagates the fact to its operands.
  void assumeRange(ir::Value value, const ValueRange& range, u32 depth = 0);
  void assumeLeafRange(ir::Value value, const ValueRange& range);
  void assumeCondition(ir::Value condition, bool isTrue, u32 depth = 0);

  /// Returns the number of bytes from `address` that are known to be in bounds of memory 0, which never shrinks.
  u32 getAccessibleBytes(ir::Value address) const {
    return address.index < slots_.size() ? slots_[address].accessibleBytes : 0;
  }
  void assumeValidAddress(ir::Value address, u32 bytes);

  /// Returns a checkpoint. Passing it to `restoreCheckpoint` undoes all later assumptions.
  u32 getCheckpoint() const { return count(undo_); }
  void restoreCheckpoint(u32 checkpoint);

 private:
  struct Slot {
    ValueRange range{.mask = 0};  ///< A mask of 0 means that no range is recorded.
    u32 accessibleBytes = 0;
  };

  Slot& modifySlot(ir::Value value);
  void propagateToOperands(const ir::Inst& inst, const ValueRange& range, u32 depth);

  const wasm::Module& module_;
  const ir::Function& function_;
  IdVector<ir::Value, Slot> slots_{function_.getValueCapacity()};
  std::vector<std::pair<ir::Value, Slot>> undo_;
};

}  // namespace whittle::analysis
