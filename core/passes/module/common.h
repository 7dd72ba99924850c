// Utilities shared by the module passes.
#pragma once

#include "context/module_context.h"

namespace whittle::passes {

SourceLocation getLocation(const wasm::Function& function);

/// Replaces the body of `function` with a call to `callee` that passes its parameters, then `extraArguments`. Uses a
/// tail call if the module has that feature, so that a cycle of tail calls still runs in constant stack space.
void convertToThunk(wasm::Module& module, u32 function, u32 callee,
                    std::span<const wasm::Instruction> extraArguments = {});

/// Merges the instruction origins of `other` into those of `kept`. Both must have the same instruction count.
void mergeOrigins(const wasm::Module& module, wasm::Code& kept, const wasm::Code& other);

/// Records that function `source` is merged into function `target`, which inherits its constraints.
void recordMerge(const ModuleContext& context, const Rewrite& rewrite, u32 source, u32 target, bool savesBody = true);

/// Removes the entries of `space` whose index does not satisfy `isKept`, and renumbers the rest.
void filterEntries(wasm::Module& module, wasm::Space space, FunctionRef<bool(u32)> isKept);

}  // namespace whittle::passes
