// A parameterized run of instructions: its inputs, its outputs, and the estimated saving from outlining it.
#pragma once

#include <array>

#include "passes/module/outline/call_costs.h"
#include "passes/module/outline/sequence.h"

namespace whittle::passes::outlining {

inline constexpr u32 kMaxRunLength = 400;
inline constexpr u32 kMaxSlots = 64;

/// A slot is a local that the run uses, or a constant that differs between its occurrences. It becomes a parameter or a
/// local of the new function. Sets of slots are bit masks.
class Pattern {
 public:
  /// Mutable state. A saved state can be restored if the pattern has not been shorter than it since.
  struct State {
    u32 length = 0;
    u32 slotCount = 0;
    u64 inputs = 0;
    u64 oldValues = 0;  ///< The inputs whose first use is a write.
    u64 written = 0;
    u32 depth = 0;      ///< Nesting depth of open constructs.
    u32 consumed = 0;   ///< Number of stack values consumed from before the run.
    u32 fixedSize = 0;  ///< Size in bytes, excluding the first reads of slots, which remain as call arguments.
    u32 minTime = 0;
    bool hasBranched = false;     ///< An open construct has a branch, so the following code is conditional.
    bool endsInArgument = false;  ///< If set, the last instruction adds no saving.
  };

  struct CostEstimate {
    i64 saving = 0;  ///< Bytes saved, net of the new function but not of its type.
    u32 sites = 0;
    u64 uniformSlots = 0;  ///< Slots that hold the same constant at every site and stay in the body.
    u64 outputs = 0;       ///< Slots that are live-out at some site.
    u32 results = 0;       ///< Number of values left on the stack.
  };

  explicit Pattern(const Sequence& sequence) : sequence_(sequence) {}

  /// Returns the key of the next instruction at `start`, or `kNoKey` if it ends the run. Equal keys extend together.
  u64 getKey(u32 start) const { return getKey(start, sequence_.symbols[start + state.length]); }
  u64 getKey(u32 start, Symbol symbol) const;
  static constexpr u64 kNoKey = ~u64{0};

  /// Appends the next instruction of the occurrence at `start`. A constant becomes a slot if `varies`. Returns false if
  /// the instruction cannot be part of the run.
  bool tryExtendRun(u32 start, bool varies);
  /// Estimates the saving for sorted `starts`. Skips overlapping or unprofitable ones; adds the rest to `chosen`.
  CostEstimate estimateCost(std::span<const u32> starts, const CallCosts& costs,
                            std::vector<u32>* chosen = nullptr) const;

  /// Returns the slot of the instruction at `offset`, or `kNone`.
  u32 getSlot(u32 offset) const { return slotByOffset_[offset] == kNoSlot ? kNone : slotByOffset_[offset]; }
  u32 getFirstUse(u32 slot) const { return firstUse_[slot]; }
  /// Returns the written slots that are live after the occurrence at `start`.
  u64 computeOutputs(u32 start) const;

  State state;

 private:
  static constexpr u8 kNoSlot = 0xFF;

  bool isFirstUse(Symbol symbol) const { return symbol.distance > state.length; }
  /// A write inside a construct is conditional, so the local must be an input if it is live at `start`.
  bool needsOldValue(u32 start) const { return state.depth != 0 && sequence_.isLive(start + state.length, start); }
  u64 findUniformSlots(std::span<const u32> starts) const;

  /// Returns the bytes saved per call site and the bytes of the new function, assuming that no local is live-out.
  std::pair<i64, i64> computeCostBenefit(u32 start, const CostEstimate& estimate, const CallCosts& costs) const;

  const Sequence& sequence_;
  std::array<u8, kMaxRunLength> slotByOffset_{};
  std::array<u16, kMaxSlots> firstUse_{};
};

inline u64 Pattern::getKey(u32 start, Symbol symbol) const {
  if (symbol.role == Role::Barrier) return kNoKey;
  if (!isFirstUse(symbol)) return u64{symbol.distance} << 32 | symbol.token;
  if (symbol.role != Role::Set || !needsOldValue(start)) return symbol.token;
  return sequence_.tokens[symbol.token].type.isDefaultable() ? u64{Symbol::kFar} << 32 | symbol.token : kNoKey;
}

void forEachSlot(u64 slots, auto visit) {
  for (; slots != 0; slots &= slots - 1) visit(static_cast<u32>(std::countr_zero(slots)));
}

}  // namespace whittle::passes::outlining
