// Global variable optimization: makes unmodified private globals immutable, and removes writes to unread ones.
//
//   (global $g (mut i32) (i32.const 7)), never set, and (global.get $g)  =>  (i32.const 7)
//
// A global that is neither imported nor exported is accessed only by this module, so all accesses are known.
#include "ir/lift.h"
#include "passes/function/passes.h"
#include "passes/program/passes.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kConstantGlobal{kGlobals, "never-changes",
                              "A global that only ever has its initial value becomes immutable."};
const Rewrite kRedundantWrite{kGlobals, "needless-global-write",
                              "A write of a global that is never read, or never changes, is removed."};

/// Returns the mutable globals whose writes are redundant, and makes those that are read immutable.
std::vector<bool> findRedundantGlobals(Program& program) {
  const std::vector<bool> isLive = program.findLiveGlobals();
  std::vector<bool> isRead(isLive.size());
  for (u32 function = 0; function < program.size(); ++function)
    for (const SymbolUse use : program[function].summary.symbolUses)
      if (use.kind == SymbolUse::GlobalRead) isRead[use.index] = true;
  std::vector<bool> isRedundant(isLive.size());
  for (u32 index = 0; index < isRedundant.size(); ++index) {
    wasm::Global& global = program.module.globals[index];
    isRedundant[index] = global.isMutable && !isLive[index];
    if (!isRedundant[index] || !isRead[index] || !program.policy.isEnabled(kConstantGlobal)) continue;
    program.remarks.record(kConstantGlobal, {}, [&] {
      const std::string name = describeEntity(program.module, wasm::Space::Global, index);
      return Change{"mutable " + name, "immutable " + name};
    });
    global.isMutable = false;
  }
  return isRedundant;
}

/// Folds reads of immutable globals and removes redundant writes. Returns whether it folded a read.
bool removeAccesses(FunctionEditor& editor, const std::vector<bool>& isRedundant) {
  Function& body = editor.function;
  bool replaced = false;
  for (Block& block : body.blocks) {
    block.code.eraseIf([&](Value value) {
      const wasm::Instruction access = body[value];
      if (access.op == Op::GlobalGet && !editor.module.globals[access.index].isMutable) {
        body.setReplacement(value, getGlobalValue(editor.module, body, access.index));
        replaced = true;
      }
      if (access.op != Op::GlobalSet || !isRedundant[access.index]) return false;
      editor.record(kRedundantWrite, value, "");
      return true;
    });
  }
  if (replaced) body.applyReplacements();
  return replaced;
}

Changes simplifyGlobals(Compilation& compilation) {
  Program& program = compilation.getProgram();
  if (!program.policy.isEnabled(kRedundantWrite)) return {};
  const std::vector<bool> isRedundant = findRedundantGlobals(program);
  const auto isAffected = [&](u32 function) {
    return std::ranges::any_of(program[function].summary.symbolUses, [&](SymbolUse use) {
      return use.kind >= SymbolUse::GlobalRead && isRedundant[use.index];
    });
  };
  program.forEachBody(isAffected, [&](FunctionEditor& editor, u32 function) {
    if (removeAccesses(editor, isRedundant)) program[function].isDirty = true;
    // The stored values may now be dead.
    if (editor.isEnabled(kDeadCode)) eliminateDeadCode(editor);
    program.updateSummary(function);
  });
  return toChanges(std::ranges::contains(isRedundant, true));
}

}  // namespace

const ProgramPass kGlobals{{"globals", "Finds private globals that are constant or unread."}, simplifyGlobals};

}  // namespace whittle::passes
