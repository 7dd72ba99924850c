// SSA construction (mem2reg): variables become values and block parameters.
#pragma once

#include "ir/cfg.h"

namespace whittle::ir {

enum class Promotion : u8 {
  WithinBudget,  ///< Runs in linear time, but may leave variables unpromoted.
  Complete,
};

/// Replaces each variable read with its reaching definition and deletes the writes. The result may contain trivial
/// parameters. A variable that a `try` body writes and its handler may read is not promoted, because exceptions have no
/// edges; it is initialized in the entry block instead. Returns the number of unpromoted variables.
u32 promoteVariables(Function& function, const Cfg& cfg, Promotion promotion = Promotion::WithinBudget);

}  // namespace whittle::ir
