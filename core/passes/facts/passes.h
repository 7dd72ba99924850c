// Passes that attach facts to the code and optimize with them.
//
// A value fact becomes an `Assume`, which applies only to its own uses. It is inlined, but never hoisted or merged.
#pragma once

#include "passes/annotations.h"
#include "passes/program/program.h"

namespace whittle::passes {

extern const Pass kFacts;
extern const Pass kHints;
extern const Rewrite kInlineAlways;

/// Inserts value assumptions into the stack code. Must run before any renumbering.
extern const ModulePass kAttachFacts;
extern const ProgramPass kApplyFunctionFacts;
/// Resolves the facts that depend on SSA operands. Runs directly after lifting.
extern const FunctionPass kLinkFacts;
/// Returns whether any fact in `base` may apply to the function of `context`.
bool hasFacts(const ir::FunctionEditor& context, const FactBase& base);

/// Folds using value sets, float classes, heap types, call targets and relations, which `simplify` does not track.
extern const FunctionPass kFoldWithFacts;
extern const FunctionPass kSimplifyWithFacts;
extern const FunctionPass kAttributeDeadCode;

/// Sets hint flags on a function's calls and inlines the calls hinted for inlining.
extern const FunctionPass kApplyHints;

extern const FunctionPass kDropAssumptions;
void dropAssumptions(ir::Function& function);
void dropAssumptions(wasm::Code& code);

}  // namespace whittle::passes
