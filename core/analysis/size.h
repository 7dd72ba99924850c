// Code size estimation for functions in SSA form.
#pragma once

#include <optional>

#include "ir/function.h"

namespace whittle::analysis {

u32 estimateSize(const ir::Function& function);

/// Estimates the bytes that `call` executes in `callee`; `nullopt` unless constant arguments select one short path.
std::optional<u32> estimateSpecializedSize(const ir::Function& caller, const ir::Inst& call,
                                           const ir::Function& callee);

}  // namespace whittle::analysis
