// Shared declarations of the `closed-world` pass.
#pragma once

#include "passes/closed_world/passes.h"
#include "support/function_ref.h"

namespace whittle::passes {

/// Returns whether `op` allocates a struct or an array. The instruction's `index` is then the allocated type.
constexpr bool allocatesObject(wasm::Op op) {
  using enum wasm::Op;
  return op == StructNew || op == StructNewDefault || (ArrayNew <= op && op <= ArrayNewElem);
}

/// An operand in a constant expression, as the instruction range [`start`, `end`).
struct ConstantOperand {
  u32 start;
  u32 end;
};

/// Calls `visit` with each instruction of the constant expressions in `code`, except `end`, and with its operands.
void walkConstants(const wasm::Module& module, const wasm::Code& code,
                   FunctionRef<void(const wasm::Instruction&, std::span<const ConstantOperand>)> visit);

/// Holds the pending edits to the private type definitions.
class ClosedWorld {
 public:
  ClosedWorld(Program& program, PrivateTypes types);

  bool isPrivate(u32 type) const { return type - privateTypes.first < privateTypes.size; }
  /// Returns the topmost supertype of the struct `type` that has `field`.
  u32 findDeclaringType(u32 type, u32 field) const;

  /// Replaces the module's private types by those in `definitions`.
  void commitDefinitions();

  /// Records a rewrite in the remarks, and sets `isChanged`.
  void record(const Rewrite& rewrite, SourceLocation location, auto describe) {
    isChanged = true;
    program.remarks.record(rewrite, location, describe);
  }

  bool isChanged = false;
  Program& program;
  wasm::Module& module;
  const PrivateTypes privateTypes;
  /// A copy of all types, in which the private ones may be edited.
  std::vector<wasm::DefinedType> definitions;
};

/// Replaces the struct `access` by a null check of its object.
void reduceToNullCheck(ir::Function& body, ir::Value access);

class FlowAnalysis;
void clearUnreadGlobals(ClosedWorld& world);
void overwriteUncalledSlots(ClosedWorld& world, FlowAnalysis& flow);
void foldKnownObjects(ClosedWorld& world, FlowAnalysis& flow);
void fillUnreadOperands(ClosedWorld& world, FlowAnalysis& flow);
void removeDeadMethodArguments(ClosedWorld& world, FlowAnalysis& flow);
void removeUnreadFields(ClosedWorld& world);

/// Returns the type that each type is merged into. `isPrivate` flags the canonical private types that are in use.
std::vector<u32> mergeTypes(const ModuleContext& context, const std::vector<bool>& isPrivate);

}  // namespace whittle::passes
