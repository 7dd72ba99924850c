// The steps of code generation, in execution order. generate.cpp is the driver.
#pragma once

#include "codegen/webs.h"

namespace whittle::codegen {

// ---- On SSA form

/// Converts returns of at most one value to jumps to one exit block, so that they can become `br_if`s or fall through.
void unifyReturns(Function& function);
/// Removes the first write of a variable if it stores the initial value of the local.
void useInitialValues(Function& function, Plan& plan);
void rematerializeValues(const Context& context, Function& function);
BlockId findExit(const Function& function);
void findTablesToSplit(const Function& function, Plan& plan);
void chooseBlockResults(const Context& context, Function& function, const Cfg& cfg, Plan& plan);
void scheduleInstructions(const Context& context, Function& function, Plan& plan);
/// Replaces each edge argument that is already in its parameter's local with that parameter. Any other non-carried
/// argument is a move. Only jumps have moves. May add blocks, in which case `cfg` still describes the old graph.
void coalesceParams(const Context& context, Function& function, const Cfg& cfg, Plan& plan, Liveness& liveness,
                    Webs& webs);
/// Emits the body of `function`, with the local indices that `StackBuilder::finishCode` documents.
wasm::Code structureControlFlow(const Context& context, const Function& function, const Cfg& cfg, Plan& plan);

// ---- On stack code

/// Requires each `end` or `delegate` to hold its construct's label in `second`, and in `type()` any result type that
/// was inferred after the construct was opened.
void resolveLabels(wasm::Code& code, u32 labelCount);
/// Runs the next two steps, writes the final local indices to `code`, and returns the types of the locals to declare.
std::vector<ValType> assignLocals(const Context& context, const Function& function, const Plan& plan, Webs& webs,
                                  wasm::Code& code);
/// Requires that no local is shared yet, so that writes to a local without reads can be removed.
void fuseReferenceBranches(const Context& context, u32 function, wasm::Code& code, std::span<const ValType> locals);
void fixNonNullableLocals(wasm::Code& code, std::vector<ValType>& locals, u32 paramCount);
void runPeepholes(wasm::Code& code);
/// Gives each read or constant without an origin that of the next instruction, so that it maps to its user's line.
void fillOrigins(wasm::Code& code);
void selectEncodings(const Context& context, u32 function, wasm::Code& code);

}  // namespace whittle::codegen
