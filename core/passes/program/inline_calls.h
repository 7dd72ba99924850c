// The inlining transformation: clones callee bodies into a caller.
#pragma once

#include "ir/context.h"
#include "support/function_ref.h"

namespace whittle::passes {

/// Returns the body to inline for `call`, originally in `block`, or null. It is inlined before the next call's visit.
using CalleeSelector = FunctionRef<const ir::Function*(ir::Value call, ir::BlockId block)>;

/// Replaces direct calls with clones of the bodies that `selectCallee` returns, for which `canInline` must be true.
/// With `isTransitive`, also visits the calls in those clones. Returns whether any call was inlined.
bool inlineCalls(const ir::Context& context, ir::Function& caller, bool isTransitive, CalleeSelector selectCallee);

/// Records the remark for inlining `call` into `caller`, whose function index is `index`. Call it before inlining.
void recordInlining(const ir::Context& context, const Rewrite& rewrite, u32 index, const ir::Function& caller,
                    ir::Value call, i32 saved);

/// Returns whether inlining `call` preserves the handler of every exception, which tail calls can prevent.
bool canInline(const ir::Function& caller, ir::Value call, ir::BlockId block, const ir::Function& callee);

}  // namespace whittle::passes
