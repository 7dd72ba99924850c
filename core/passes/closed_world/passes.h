// Whole-program optimizations of GC types. docs/closed-world.md lists the assumptions of `closedWorld`.
//
// A type is public, and is never modified, if it is reachable from an import or export. The private types share one
// recursion group, where their indices keep them distinct, so editing one cannot make it equivalent to another.
#pragma once

#include "passes/program/program.h"

namespace whittle::passes {

/// The recursion group of the private types. Empty if the closed-world assumption does not apply.
using PrivateTypes = wasm::TypeSpace::Group;

extern const Pass kClosedWorld;

/// Renumbers the types, so it must run before any function is lifted.
extern const ModulePass kGatherPrivateTypes;
/// Runs one round of folding and field removal. Sets `isDirty` on modified functions, and invalidates all summaries.
extern const ProgramPass kRefineClosedWorld;
/// Drops, merges and orders the private types.
extern const ModulePass kPackTypes;

}  // namespace whittle::passes
