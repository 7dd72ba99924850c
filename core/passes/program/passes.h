// The interprocedural passes on SSA form.
#pragma once

#include "passes/program/program.h"

namespace whittle::passes {

extern const ProgramPass kGlobals;
extern const ProgramPass kThroughCalls;
extern const ProgramPass kDeadArguments;

extern const Pass kInline;
/// Inlines profitable calls to the callees that the bottom-up traversal has published.
extern const FunctionPass kInlineCheapCalls;
/// Inlines each function that has one call site. The call graph must be up to date.
extern const ProgramPass kInlineOnlyCalls;

/// Returns the remark text for entry `index` of `total` parameters or results. `kind` is "param" or "result".
std::string describeSignatureItem(const wasm::Module& module, const char* kind, wasm::ValType type, u32 index,
                                  u32 total);

}  // namespace whittle::passes
