// Liveness analysis for the locals of stack code.
#pragma once

#include "wasm/module.h"

namespace whittle::analysis {

/// One 64-bit set per instruction. The 63 most written locals have one bit each; the rest share an always-set bit.
struct LiveLocals {
  static constexpr u8 kUntracked = 63;

  std::vector<u8> localBits;    ///< Indexed by local.
  std::vector<u64> liveBefore;  ///< Indexed by instruction.
  /// Indexed by instruction: whether it writes a local that an enclosing handler may read.
  std::vector<bool> isWriteLiveInHandler;
};

/// Validation may require a write of a non-defaultable local even if no read observes it. With `MayBeRemoved`, such a
/// local is therefore live at every position that a read follows.
enum class WritePolicy : u8 { Preserved, MayBeRemoved };

/// `matchingEnds` is the result of `pairConstructs` for `code`.
LiveLocals findLiveLocals(const wasm::Code& code, std::span<const wasm::ValType> locals,
                          std::span<const u32> matchingEnds, WritePolicy writes);

/// Maps the index of each instruction that opens or closes a construct to its counterpart, and all others to `kNone`.
std::vector<u32> pairConstructs(const wasm::Code& code);

}  // namespace whittle::analysis
