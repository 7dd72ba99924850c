// Static cost model that bounds the run-time overhead of outlining.
//
// The time unit is one simple machine instruction. A run may be outlined if its minimum time is at least twice the call
// overhead, or if it always leads to a trap or throw, which costs far more than a call.
#pragma once

#include "wasm/module.h"

namespace whittle::passes::outlining {

/// Time of a call, frame setup, stack check and return. Each passed value adds 1.
inline constexpr u32 kCallTime = 6;

inline constexpr u32 kMinRunToCallRatio = 2;

/// Returns a lower bound on the time of `instruction`. For a call, includes the callee up to its first branch.
u32 estimateMinTime(const wasm::Module& module, const wasm::Instruction& instruction);

/// Returns, for each instruction of `code`, whether all paths from it reach a trap or throw without a loop back edge.
std::vector<bool> findNoReturnCode(const wasm::Code& code, std::span<const u32> matchingEnds);

}  // namespace whittle::passes::outlining
