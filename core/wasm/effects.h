// The side effects and memory dependencies of instructions.
#pragma once

#include "support/flags.h"

namespace whittle::wasm {

/// Globals and GC fields are each partitioned into alias classes, one bit per class. Different classes never alias.
inline constexpr u32 kGlobalClasses = 13;
inline constexpr u32 kFieldClasses = 12;
/// Distance in bits from each read effect to the corresponding write effect.
inline constexpr u32 kWriteShift = 4 + kGlobalClasses + kFieldClasses;

enum class Effect : u64 {
  ReadsMemory = 1,  ///< Contents or size.
  ReadsTable = 2,
  ReadsSegment = 4,
  ReadsLocal = 8,
  ReadsGlobal = makeLowMask(kGlobalClasses) << 4,
  ReadsHeap = makeLowMask(kFieldClasses) << (4 + kGlobalClasses),  ///< Struct fields and array elements.
  WritesMemory = ReadsMemory << kWriteShift,
  WritesTable = ReadsTable << kWriteShift,
  WritesSegment = ReadsSegment << kWriteShift,
  WritesLocal = ReadsLocal << kWriteShift,
  WritesGlobal = ReadsGlobal << kWriteShift,
  WritesHeap = ReadsHeap << kWriteShift,
  Traps = u64{1} << 2 * kWriteShift,
  Throws = Traps << 1,
  Diverges = Traps << 2,      ///< May not terminate.
  Synchronizes = Traps << 3,  ///< Atomics, fences, waits and notifies.
  Allocates = Traps << 4,     ///< The result is a new object with a distinct identity.
  Relaxed = Traps << 5,       ///< The result depends on the host, so it is never folded.
};

using Effects = Flags<Effect>;

inline constexpr Effects kReads = Effects::fromBits(makeLowMask(kWriteShift));
inline constexpr Effects kWrites = Effects::fromBits(kReads.toBits() << kWriteShift);
/// Effects that keep an instruction live when its result is unused.
inline constexpr Effects kSideEffects =
    kWrites | Effects{Effect::Traps, Effect::Throws, Effect::Diverges, Effect::Synchronizes};
/// Conservative effects of a call to an unknown function.
inline constexpr Effects kCallEffects =
    (kReads | kSideEffects | Effect::Allocates).without({Effect::ReadsLocal, Effect::WritesLocal});

/// Returns the write effects that may alias the reads in `effects`.
constexpr Effects getAliasingWrites(Effects effects) {
  return Effects::fromBits((effects & kReads).toBits() << kWriteShift);
}

/// Restricts the `reads` in `effects` (`ReadsGlobal` or `ReadsHeap`), and the corresponding writes, to `aliasClass`.
constexpr Effects restrictToAliasClass(Effects effects, Effect reads, u32 aliasClass) {
  const auto all = static_cast<u64>(reads);
  const Effects others = Effects::fromBits(all & ~((all & -all) << aliasClass));
  return effects.without(others | getAliasingWrites(others));
}

/// Returns the effects that an instruction with `effects` must not be reordered with.
constexpr Effects getConflicts(Effects effects) {
  using enum Effect;
  const Effects written = effects & kWrites;
  const Effects visibleWrites = kWrites.without(WritesLocal);
  Effects conflicts = getAliasingWrites(effects) | written | Effects::fromBits(written.toBits() >> kWriteShift);
  // Traps may be reordered with each other. Locals are unobservable after a trap, but a handler can read them.
  if (effects.has(Traps)) conflicts |= visibleWrites | Effects{Throws, Diverges};
  if (effects.has(Diverges)) conflicts |= visibleWrites | Effects{Throws, Traps};
  if (effects.has(Throws)) conflicts |= kWrites | Effects{Throws, Traps, Diverges};
  if (effects.has(visibleWrites)) conflicts |= Effects{Throws, Traps, Diverges};
  if (effects.has(WritesLocal)) conflicts |= Throws;
  const Effects ordered = (kReads | kSideEffects).without({ReadsLocal, WritesLocal});
  if (effects.has(Synchronizes)) conflicts |= ordered;
  if (effects.has(ordered)) conflicts |= Synchronizes;
  return conflicts;
}

constexpr bool hasConflict(Effects first, Effects second) { return getConflicts(first).has(second); }

}  // namespace whittle::wasm
