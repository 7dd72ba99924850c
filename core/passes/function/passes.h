// Intraprocedural passes. Each is defined in the file with the same name.
#pragma once

#include "passes/pass.h"

namespace whittle::passes {

extern const FunctionPass kDeadCode;
extern const FunctionPass kDeadStores;
extern const FunctionPass kDemandedBits;
extern const FunctionPass kFormSelects;
extern const FunctionPass kHoist;
extern const FunctionPass kDeadLoops;
extern const FunctionPass kInitialFields;
extern const FunctionPass kLocalObjects;
extern const FunctionPass kMergeTails;
extern const FunctionPass kRedundantTries;
extern const FunctionPass kPropagateConstants;
extern const FunctionPass kRelaxGuards;
extern const FunctionPass kSink;
extern const FunctionPass kStackSlots;
extern const FunctionPass kThreadJumps;
extern const FunctionPass kSimplify;  ///< Defined in passes/simplify.
extern const FunctionPass kTidyBlocks;
extern const FunctionPass kTrapPaths;

extern const Rewrite kUnusedValue;

/// The base class of a transformation that keeps state while it edits one function.
class FunctionTransform {
 public:
  explicit FunctionTransform(ir::FunctionEditor& editor) : editor_(editor), function_(editor.function) {}

 protected:
  ir::FunctionEditor& editor_;
  ir::Function& function_;
  bool changed_ = false;
};

/// Runs `dead-code`, for passes that leave unused values. Returns whether it removed any.
bool eliminateDeadCode(ir::FunctionEditor& editor);

/// Flags the stack pointer global of `module` for `stack-slots`, identified by its name or index in the input.
void markStackPointer(wasm::Module& module, const Policy& policy, RemarkLog& remarks);

}  // namespace whittle::passes
